package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	socks "golang.org/x/net/proxy"
)

// Route is the way to a host.
type Route struct {
	// Addresses have been checked, so the name is not resolved again.
	Addresses []netip.AddrPort
	// Via is the person's own proxy, which is given the name instead.
	Via *url.URL
}

const (
	dialTimeout = 30 * time.Second
	// headStart is how long an address has before the next is tried too. IPv6 often leads nowhere.
	headStart = 300 * time.Millisecond
)

// Open connects to the host.
func (r Route) Open(ctx context.Context, host string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	switch {
	case r.Via == nil:
		return dialFirst(ctx, r.Addresses)
	case r.Via.Scheme == "http" || r.Via.Scheme == "https":
		return connectVia(ctx, r.Via, host)
	}
	dialer, err := socks.FromURL(r.Via, &net.Dialer{Timeout: dialTimeout})
	if err != nil {
		return nil, err
	}
	return dialer.Dial("tcp", host)
}

// dialFirst returns the connection of the address that answers first.
func dialFirst(ctx context.Context, addresses []netip.AddrPort) (net.Conn, error) {
	type outcome struct {
		conn net.Conn
		err  error
	}
	outcomes := make(chan outcome)
	err := errors.New("the host has no address")
	for next, pending := 0, 0; next < len(addresses) || pending > 0; {
		if next < len(addresses) {
			go func(address netip.AddrPort) {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", address.String())
				select {
				case outcomes <- outcome{conn, err}:
				case <-ctx.Done():
					if err == nil {
						_ = conn.Close()
					}
				}
			}(addresses[next])
			next++
			pending++
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(headStart):
		case first := <-outcomes:
			if first.err == nil {
				return first.conn, nil
			}
			pending--
			err = first.err
		}
	}
	return nil, err
}

func connectVia(ctx context.Context, via *url.URL, host string) (net.Conn, error) {
	dial, port := new(net.Dialer).DialContext, "80"
	if via.Scheme == "https" {
		dial, port = new(tls.Dialer).DialContext, "443"
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: host}, Host: host, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(via.User.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
	if err := request.Write(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	// The server's first bytes may follow the answer at once, and must not end up in a buffer.
	unbuffered := bufio.NewReader(byteWise{conn})
	response, err := http.ReadResponse(unbuffered, request) //nolint:bodyclose // The body is the tunnel.
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the user's proxy %s answered %s", via.Host, response.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

type byteWise struct{ net.Conn }

func (c byteWise) Read(p []byte) (int, error) { return c.Conn.Read(p[:1]) }
