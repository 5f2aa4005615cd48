package rule

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// Host is a host's name or address, with or without a port. In a pattern the name may be
// "*", or start with "*.".
type Host struct {
	// Name is in lower case. An address is in its shortest form, without brackets.
	Name string
	// Port is 0 for any.
	Port int
}

// SplitHost reads "name", "name:port", an address, or "[address]:port".
func SplitHost(text string) (Host, error) {
	host := Host{Name: strings.Trim(text, "[]")}
	if name, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return Host{}, errNoHost
		}
		host = Host{Name: name, Port: int(number)}
	}
	if address, err := netip.ParseAddr(host.Name); err == nil {
		host.Name = address.Unmap().WithZone("").String()
		return host, nil
	}
	host.Name = strings.TrimSuffix(strings.ToLower(host.Name), ".")
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_."
	if host.Name == "" || len(host.Name) > 253 || strings.Trim(host.Name, allowed) != "" {
		return Host{}, errNoHost
	}
	return host, nil
}

var errNoHost = errors.New("names no host; write it like net(pypi.org), net(*.example.com) or net(localhost:5432)")

// ParseHost is SplitHost for a pattern.
func ParseHost(pattern string) (Host, error) {
	rest, wild := strings.CutPrefix(pattern, "*")
	if !wild {
		return SplitHost(pattern)
	}
	if rest != "" && rest[0] != '.' && rest[0] != ':' {
		return Host{}, errNoHost
	}
	host, err := SplitHost("x" + rest)
	host.Name = "*" + strings.TrimPrefix(host.Name, "x")
	return host, err
}

// Matches tells whether the pattern covers a host.
func (pattern Host) Matches(host Host) bool {
	suffix, wild := strings.CutPrefix(pattern.Name, "*")
	return pattern.Names(host) || wild && strings.HasSuffix(host.Name, suffix) && pattern.hasPort(host.Port)
}

// Names is Matches without wildcards.
func (pattern Host) Names(host Host) bool {
	return pattern.Name == host.Name && pattern.hasPort(host.Port)
}

func (pattern Host) hasPort(port int) bool { return pattern.Port == 0 || pattern.Port == port }

func (pattern Host) String() string {
	if pattern.Port == 0 {
		return pattern.Name
	}
	return net.JoinHostPort(pattern.Name, strconv.Itoa(pattern.Port))
}

// IsLoopback tells whether the name is localhost or one of its addresses.
func (pattern Host) IsLoopback() bool {
	address, _ := netip.ParseAddr(pattern.Name)
	return pattern.Name == "localhost" || address.IsLoopback()
}
