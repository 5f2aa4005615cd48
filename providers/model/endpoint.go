package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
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
	// KeyHeader is the header that takes the key, if that is not the API's own.
	KeyHeader string
	Header    http.Header
	// Secrets are what else a server's error must not repeat: variables in Header, and the address's query.
	Secrets []string
	Client  *http.Client
}

// Headers returns those of each request, with the key in the API's own header unless the server wants another.
func (e Endpoint) Headers(keyHeader string) http.Header {
	header := http.Header{}
	switch keyHeader = cmp.Or(e.KeyHeader, keyHeader); {
	case e.Key == "":
	case keyHeader == "Authorization":
		header.Set(keyHeader, "Bearer "+e.Key)
	default:
		header.Set(keyHeader, e.Key)
	}
	maps.Copy(header, e.Header)
	return header
}

// Connections keeps connections to providers open from one request to the next.
type Connections struct {
	// transports holds one for each version of the authorities that a client trusts.
	transports sync.Map
}

type proxyKey struct{}

type proxyFunc = func(*url.URL) (*url.URL, error)

// NewConnections returns an empty pool.
func NewConnections() *Connections { return &Connections{} }

func (c *Connections) transport(trusted authorities) *http.Transport {
	version := trusted.version()
	kept, ok := c.transports.Load(version)
	if !ok {
		kept, _ = c.transports.LoadOrStore(version, newTransport(trusted.pool()))
	}
	return kept.(*http.Transport)
}

func newTransport(trusted *x509.CertPool) *http.Transport {
	return &http.Transport{
		// A transport keeps connections apart by proxy, so one serves them all.
		Proxy: func(r *http.Request) (*url.URL, error) {
			return r.Context().Value(proxyKey{}).(proxyFunc)(r.URL)
		},
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		TLSClientConfig:     &tls.Config{RootCAs: trusted},
	}
}

// Close closes the connections that are not in use.
func (c *Connections) Close() {
	for _, transport := range c.transports.Range {
		transport.(*http.Transport).CloseIdleConnections()
	}
}

// Client returns a client that uses the proxies and certificates of env, and gives up on a server
// that sends nothing for as long as patience. It follows no redirect, which could carry
// a key to another server.
func (c *Connections) Client(env environ.Env, patience time.Duration) *http.Client {
	proxies := httpproxy.Config{
		HTTPProxy:  cmp.Or(env.Get("HTTP_PROXY"), env.Get("http_proxy")),
		HTTPSProxy: cmp.Or(env.Get("HTTPS_PROXY"), env.Get("https_proxy")),
		NoProxy:    cmp.Or(env.Get("NO_PROXY"), env.Get("no_proxy")),
	}
	return &http.Client{
		Transport:     &route{pool: c, trusted: authoritiesOf(env), proxy: proxies.ProxyFunc(), patience: patience},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

var errSilent = errors.New("it stopped sending")

// route is the shared pool, with one client's certificates, proxies and time limit.
type route struct {
	pool     *Connections
	trusted  authorities
	proxy    proxyFunc
	patience time.Duration
}

func (r *route) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := context.WithValue(request.Context(), proxyKey{}, r.proxy)
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(r.patience, func() { cancel(errSilent) })
	response, err := r.send(ctx, request)
	if err != nil {
		if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
			err = &untrustedError{cause: err, advice: r.trusted.advice()}
		}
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
	transport := r.pool.transport(r.trusted)
	var reused atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused.Store(info.Reused) }}
	response, err := transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err == nil || !reused.Load() || ctx.Err() != nil || request.GetBody == nil {
		return response, err
	}
	again := request.WithContext(ctx)
	if again.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	return transport.RoundTrip(again)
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
