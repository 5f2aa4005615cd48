package model

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"

	"agentls/internal/base/environ"
)

// Endpoint is a provider's server.
type Endpoint struct {
	Provider string
	BaseURL  string
	// Key may be empty. It is for this server alone, and never for a message or a log.
	Key string
	// KeyEnv is the variable that a message about the key names.
	KeyEnv string
	Header http.Header
	Client *http.Client
}

// Connections keeps connections to providers open from one request to the next.
type Connections struct{ transport *http.Transport }

type proxyKey struct{}

type proxyFunc = func(*url.URL) (*url.URL, error)

// NewConnections returns an empty pool.
func NewConnections() *Connections {
	return &Connections{&http.Transport{
		// A transport keeps connections apart by proxy, so one serves every environment.
		Proxy: func(r *http.Request) (*url.URL, error) {
			return r.Context().Value(proxyKey{}).(proxyFunc)(r.URL)
		},
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
	}}
}

// Close closes the connections that are not in use.
func (c *Connections) Close() { c.transport.CloseIdleConnections() }

// Client returns a client that uses the proxies of env, and gives up on a server
// that sends nothing for as long as patience. It follows no redirect, which could
// carry a key to another server.
func (c *Connections) Client(env environ.Env, patience time.Duration) *http.Client {
	proxies := httpproxy.Config{
		HTTPProxy:  cmp.Or(env.Get("HTTP_PROXY"), env.Get("http_proxy")),
		HTTPSProxy: cmp.Or(env.Get("HTTPS_PROXY"), env.Get("https_proxy")),
		NoProxy:    cmp.Or(env.Get("NO_PROXY"), env.Get("no_proxy")),
	}
	return &http.Client{
		Transport:     &route{transport: c.transport, proxy: proxies.ProxyFunc(), patience: patience},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

var errSilent = errors.New("it stopped sending")

// route is the shared transport, with one client's proxies and time limit.
type route struct {
	transport *http.Transport
	proxy     proxyFunc
	patience  time.Duration
}

func (r *route) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := context.WithValue(request.Context(), proxyKey{}, r.proxy)
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(r.patience, func() { cancel(errSilent) })
	response, err := r.send(ctx, request)
	if err != nil {
		timer.Stop()
		cancel(err)
		return nil, context.Cause(ctx)
	}
	response.Body = &watchedBody{ReadCloser: response.Body, timer: timer, patience: r.patience, cancel: cancel}
	return response, nil
}

// send tries again at once when a kept connection turns out to be closed, as
// llama-server's are after each stream. The person need not hear of that.
func (r *route) send(ctx context.Context, request *http.Request) (*http.Response, error) {
	var reused atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused.Store(info.Reused) }}
	response, err := r.transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err == nil || !reused.Load() || ctx.Err() != nil || request.GetBody == nil {
		return response, err
	}
	again := request.WithContext(ctx)
	if again.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	return r.transport.RoundTrip(again)
}

// watchedBody restarts the timer with each read.
type watchedBody struct {
	io.ReadCloser
	timer    *time.Timer
	patience time.Duration
	cancel   context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.patience)
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	// A connection can be used again once it is read to its end, which is not worth a long wait.
	b.timer.Reset(200 * time.Millisecond)
	_, _ = io.Copy(io.Discard, b.ReadCloser)
	b.timer.Stop()
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
