// Package proxy carries connections into and out of the sandbox: as an HTTP proxy, or port to port.
// Where they may go is its caller's decision.
package proxy

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"time"
)

// Router decides on a "host:port". It may wait for the person. The text of its error goes to the client.
type Router func(ctx context.Context, host string) (Route, error)

// Serve is an HTTP proxy until the listener is closed.
func Serve(listener net.Listener, route Router) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	server := &http.Server{
		Handler: route, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	// In full duplex, net/http cannot reuse a connection whose upload was left unread.
	server.SetKeepAlivesEnabled(false)
	_ = server.Serve(listener)
	_ = server.Close()
}

func (route Router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := r.URL.Host
	switch {
	case r.Method == http.MethodConnect:
	case r.URL.Scheme != "http":
		fail(w, http.StatusBadRequest, errors.New("this is a proxy; it takes CONNECT, or a whole http:// address"))
		return
	case r.URL.Port() == "":
		host = net.JoinHostPort(r.URL.Hostname(), "80")
	}
	way, err := route(r.Context(), host)
	switch {
	case err != nil:
		fail(w, http.StatusForbidden, err)
	case r.Method == http.MethodConnect:
		tunnel(w, r, way)
	default:
		relay(w, r, way)
	}
}

func fail(w http.ResponseWriter, status int, err error) {
	http.Error(w, "agentls sandbox: "+err.Error(), status)
}

func tunnel(w http.ResponseWriter, r *http.Request, way Route) {
	server, err := way.Open(r.Context(), r.URL.Host)
	if err != nil {
		fail(w, http.StatusBadGateway, err)
		return
	}
	defer func() { _ = server.Close() }()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()
	// A client may send its first bytes without waiting for the answer.
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	if _, err := server.Write(early); err != nil {
		return
	}
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		join(r.Context(), client, server)
	}
}

// relay passes on one request of plain HTTP.
func relay(w http.ResponseWriter, r *http.Request, way Route) {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	if way.Via != nil {
		transport.Proxy = http.ProxyURL(way.Via)
	} else {
		transport.DialContext = func(ctx context.Context, _, host string) (net.Conn, error) {
			return way.Open(ctx, host)
		}
	}
	// Or else the reply's start would discard the rest of the upload. HTTP/1 never refuses this.
	_ = http.NewResponseController(w).EnableFullDuplex()
	(&httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { fail(w, http.StatusBadGateway, err) },
	}).ServeHTTP(w, r)
}
