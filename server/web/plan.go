package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"unicode"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/internal/base/webport"
)

// loopback stands in for "localhost". A browser may take that name for ::1, where another program can have our port.
const loopback = "127.0.0.1"

// plan is the [web] settings once they are checked.
type plan struct {
	// address is not valid if none is set. Its port is 0 for any.
	address netip.AddrPort
	// public is the origin of web.url, or "".
	public           string
	certificate, key string
}

func planOf(set settings.Web, env environ.Env) (p plan, err error) {
	p.certificate, p.key = env.ExpandHome(set.Certificate), env.ExpandHome(set.Key)
	if p.address, err = parseAddress(strings.TrimSpace(set.Listen)); err != nil {
		return plan{}, err
	}
	if p.public, err = parseOrigin(set.URL); err != nil {
		return plan{}, err
	}
	return p, p.check()
}

func parseAddress(listen string) (netip.AddrPort, error) {
	if listen == "" {
		return netip.AddrPort{}, nil
	}
	host, port, _ := net.SplitHostPort(listen) // What it refuses fails below.
	if strings.EqualFold(host, "localhost") {
		host = loopback
	}
	address, err := netip.ParseAddrPort(net.JoinHostPort(cmp.Or(host, "0.0.0.0"), port))
	if err != nil {
		return address, problem.BadSettings.Errorf(
			`web.listen: %q is not an IP address with a port; write it as "%s:%d"`, listen, loopback, webport.Default)
	}
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port()), nil
}

func parseOrigin(address string) (string, error) {
	if address == "" {
		return "", nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return "", problem.BadSettings.Errorf("web.url has more than a host and a port, but the page needs an " +
			`origin of its own; write it as "https://name.example" or "https://name.example:8443"`)
	}
	host := strings.ToLower(u.Hostname())
	if host == "localhost" {
		host = loopback
	}
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "", problem.BadSettings.Errorf("web.url: browsers send %s in its xn-- form; write that", host)
	}
	if u.Scheme != "https" && !isLoopback(host) {
		return "", problem.BadSettings.Errorf("web.url: %s would carry the credentials in the clear; "+
			"start it with https://", address)
	}
	return originOf(u.Scheme, host, u.Port()), nil
}

// originOf writes an origin as browsers do.
func originOf(scheme, host, port string) string {
	usual := map[string]string{"http": "80", "https": "443"}[scheme]
	return scheme + "://" + strings.TrimSuffix(net.JoinHostPort(host, cmp.Or(port, usual)), ":"+usual)
}

// isLoopback is true for no name, since anybody's name can be made to lead here.
func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback()
}

func (p plan) check() error {
	ip := p.address.Addr()
	switch secure := p.certificate != ""; {
	case secure != (p.key != ""):
		return problem.BadSettings.Errorf("only one of web.certificate and web.key is set; TLS needs both")
	case !secure && ip.IsValid() && !ip.IsLoopback():
		return problem.BadSettings.Errorf("web.listen: %s is not a loopback address, so it needs TLS; "+
			"set web.certificate and web.key, or remove it and use `ssh -L` or `tailscale serve`", p.address)
	case ip.IsUnspecified() && p.public == "":
		return problem.BadSettings.Errorf("web.listen: %s is no address for a link; "+
			"set web.url to the one that the certificate names", p.address)
	case secure && strings.HasPrefix(p.public, "http:"):
		return problem.BadSettings.Errorf("web.certificate makes the page speak TLS; start web.url with https://")
	case secure:
		_, err := p.loadCertificate()
		return err
	}
	return nil
}

func (p plan) scheme() string {
	if p.certificate != "" {
		return "https"
	}
	return "http"
}

func (p plan) loadCertificate() (*tls.Certificate, error) {
	certificate, certificateErr := readText(p.certificate)
	key, keyErr := readText(p.key)
	pair, err := tls.X509KeyPair(certificate, key)
	if err = cmp.Or(certificateErr, keyErr, err); err != nil {
		return nil, problem.BadSettings.Errorf("cannot use web.certificate and web.key: %v; "+
			"give a certificate and its key as PEM files", err)
	}
	return &pair, nil
}

// readText leaves out the mark that some editors put first.
func readText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

// port returns the port to try first, given the last one. It is 0 for any.
func (p plan) port(last int) int {
	switch {
	case p.address.IsValid():
		return cmp.Or(int(p.address.Port()), last)
	case p.public != "": // The person's proxy does not know where the page has once moved to.
		return webport.Default
	default:
		return cmp.Or(last, webport.Default)
	}
}

// listen tells in a sentence if it has had to take another port.
func (p plan) listen(last int) (listener net.Listener, moved string, err error) {
	host, port := loopback, p.port(last)
	if p.address.IsValid() {
		host = p.address.Addr().String()
	}
	listener, err = listenOn(host, port)
	// A proxy for web.url would still lead to the old port, and hand the link to whatever has taken that.
	if mayMove := p.address.Port() == 0 && p.public == ""; err != nil && mayMove {
		listener, err = listenOn(host, 0)
		moved = fmt.Sprintf("Another program has port %d, so the page has taken another.", port)
		if last != 0 {
			moved += " That makes it a new address, and each device needs a new link. Revoke the old ones."
		}
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot turn the page on: %w; "+
			"end the program that has the port, or set another address in web.listen", err)
	}
	return listener, moved, nil
}

func listenOn(host string, port int) (net.Listener, error) {
	// The kernel's probes would wake a phone's radio at rest.
	config := net.ListenConfig{KeepAlive: -1}
	return config.Listen(context.Background(), "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
}
