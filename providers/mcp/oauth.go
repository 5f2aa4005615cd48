package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"agentls/internal/base/keyring"
)

// signIn takes the person through OAuth's code flow in their browser.
func (s *server) signIn(ctx context.Context, tell func(string)) error {
	l := s.login()
	l.mu.Lock()
	challenge := l.challenge
	l.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	metadata := &oauthex.ClientRegistrationMetadata{
		ClientName:              "agentls",
		RedirectURIs:            []string{"http://" + listener.Addr().String() + "/callback"},
		GrantTypes:              []string{"authorization_code", "refresh_token"},
		TokenEndpointAuthMethod: "none",
	}
	fetchCode := func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		tell(fmt.Sprintf("To sign in to %s, open this address in a browser on this machine:\n%s", s.name, args.URL))
		return awaitCode(ctx, listener, args.URL)
	}
	keepToken := func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		if err := l.accept(ctx, s, grant{Config: *config, Token: token}); err != nil {
			tell(fmt.Sprintf("This login lasts only until the agentls server stops: %v.", err))
		}
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: metadata},
		Client:                          s.plainClient(tokenTimeout),
		RequestRefreshToken:             true,
		AcceptUnadvertisedIss:           true,
		AuthorizationCodeFetcher:        fetchCode,
		NewTokenSource:                  keepToken,
	})
	if err != nil {
		return err
	}
	refused, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, nil)
	if err != nil {
		return err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge, Body: http.NoBody}
	return handler.Authorize(ctx, refused, refusal)
}

// awaitCode waits for the browser to come back from an address.
func awaitCode(ctx context.Context, listener net.Listener, address string) (*auth.AuthorizationResult, error) {
	sent, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	answers := make(chan url.Values, 1)
	receive := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != sent.Query().Get("state") {
			http.Error(w, "This is not the login that agentls waits for.", http.StatusBadRequest)
			return
		}
		const farewell = "You can close this page and go back to agentls."
		w.Header().Set("Content-Length", fmt.Sprint(len(farewell)))
		fmt.Fprint(w, farewell)
		_ = http.NewResponseController(w).Flush() // The server closes as soon as it has the answer.
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
	callback := &http.Server{ReadHeaderTimeout: tokenTimeout, Handler: http.HandlerFunc(receive)}
	go func() { _ = callback.Serve(listener) }()
	defer callback.Close()
	select {
	case answer := <-answers:
		if answer.Has("error") {
			why := cmp.Or(answer.Get("error_description"), answer.Get("error"))
			return nil, fmt.Errorf("the login was refused: %s", why)
		}
		result := auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}
		return &result, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("nobody signed in within %v", loginTimeout)
	}
}

func (s *server) signOut(ctx context.Context) error {
	l := s.login()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.grant = grant{}
	l.recalled = true
	if !keyring.Available(s.env) {
		return nil
	}
	if err := keyring.Delete(ctx, l.account); !errors.Is(err, keyring.ErrNotFound) {
		return err
	}
	return nil
}
