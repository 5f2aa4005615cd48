package mcp

import (
	"errors"
	"net/http"
	"strings"
	"time"
)

// refusalError tells what to do about a server's 401.
type refusalError string

func (e refusalError) Error() string { return string(e) }

// plainClient has the session's proxies and none of the server's secrets.
func (s *server) plainClient(timeout time.Duration) *http.Client {
	return s.pool.connections.Client(s.env, timeout)
}

// client returns the client for the server itself. It follows a redirect only within that server.
func (s *server) client() *http.Client {
	const maxRedirects = 5
	return &http.Client{
		// The stream of a server's notifications may be silent for hours.
		Transport: authorizer{server: s, next: s.plainClient(24 * time.Hour).Transport},
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return errors.New("it redirects in circles")
			}
			return nil
		},
	}
}

// authorizer adds the configured headers, or the token of a login.
type authorizer struct {
	server *server
	next   http.RoundTripper
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	s := a.server
	to := request.URL
	if home, err := to.Parse(s.url); err != nil || home.Scheme != to.Scheme || home.Host != to.Host {
		return nil, refusalError("it points to " + to.Scheme + "://" + to.Host + "; make that its url, if you trust it")
	}
	request = request.Clone(request.Context())
	for _, header := range s.headers {
		name, value, _ := strings.Cut(header, ":")
		request.Header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	if request.Header.Get("Authorization") != "" {
		return a.send(request, "it refused its Authorization header; correct that")
	}
	return a.sendWithLogin(request)
}

// sendWithLogin answers a 401 by trying the keyring's token, and then by renewing the token once.
func (a authorizer) sendWithLogin(request *http.Request) (*http.Response, error) {
	s := a.server
	wantsLogin := refusalError("it wants you to sign in; use /mcp login " + s.name)
	renewed := false
	for {
		if err := s.login().sign(request); err != nil {
			return nil, err
		}
		response, err := a.send(request, wantsLogin)
		switch {
		case !errors.Is(err, wantsLogin):
			return response, err
		case s.login().recall(request.Context(), s): // Only now, since opening the keyring may ask for a password.
		case !renewed && s.login().expire():
			renewed = true
		default:
			return nil, err
		}
		request = request.Clone(request.Context())
		if request.GetBody != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

func (a authorizer) send(request *http.Request, ifRefused refusalError) (*http.Response, error) {
	response, err := a.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	_ = response.Body.Close()
	a.server.login().challenged(response.Header)
	return nil, ifRefused
}
