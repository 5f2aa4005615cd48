package boundary

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"

	"golang.org/x/net/http/httpproxy"

	"agentls/internal/base/environ"
	"agentls/internal/base/rule"
	"agentls/session/policy"
	"agentls/terminal/proxy"
)

// resolve looks a host up once, and keeps the addresses that may be dialled. A trusted host's need not be public.
func resolve(ctx context.Context, rules policy.Rules, host rule.Host, trusted bool) (proxy.Route, error) {
	via, err := personsProxy(rules.Env, host)
	if err != nil {
		return proxy.Route{}, err
	}
	route := proxy.Route{Via: via}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host.Name)
	if err != nil && via != nil && !isLocal(host) {
		return route, nil // Behind a company's proxy, often only that can resolve names.
	}
	for _, address := range addresses {
		address := netip.AddrPortFrom(address.Unmap(), uint16(host.Port))
		if verdict := rules.Reaches(address, trusted || isPublic(address.Addr())); verdict.Decision == policy.Allow {
			route.Addresses = append(route.Addresses, address)
		} else {
			err = errors.New(verdict.Reason)
		}
	}
	// The person's proxy picks an address by itself, so with one, all addresses must be allowed.
	if len(route.Addresses) == 0 || via != nil && err != nil {
		return proxy.Route{}, err
	}
	return route, nil
}

// personsProxy returns the one that the client's environment names for a host, or nil.
func personsProxy(env environ.Env, host rule.Host) (*url.URL, error) {
	first := func(names ...string) string {
		for _, name := range names {
			if value := env.Get(name); value != "" {
				return value
			}
		}
		return ""
	}
	config := httpproxy.Config{
		HTTPProxy:  first("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
		HTTPSProxy: first("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
		NoProxy:    first("no_proxy", "NO_PROXY"),
	}
	scheme := "https"
	if host.Port == 80 {
		scheme = "http"
	}
	return config.ProxyFunc()(&url.URL{Scheme: scheme, Host: host.String()})
}

// isLocal tells whether a host is written as a local address. Only a rule opens those, so nobody is asked.
func isLocal(host rule.Host) bool {
	address, err := netip.ParseAddr(host.Name)
	return host.IsLoopback() || err == nil && !isPublic(address)
}

// notPublic holds the ranges that netip does not know of: "this network", carriers' and
// VPNs' shared space, protocol assignments, and IPv6's site-local and local translation ranges.
var notPublic = []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "::/96", "fec0::/10", "64:ff9b:1::/48"}

func isPublic(address netip.Addr) bool {
	if bytes := address.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(address) {
		address = netip.AddrFrom4([4]byte(bytes[12:])) // A translator will take it there.
	}
	inRange := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(notPublic, inRange) && !isOurs(address)
}

// isOurs tells whether an address is this machine's. The person's servers answer there as they do on localhost.
func isOurs(address netip.Addr) bool {
	ours, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(ours, func(our net.Addr) bool {
		prefix, _ := netip.ParsePrefix(our.String())
		return prefix.Addr() == address
	})
}
