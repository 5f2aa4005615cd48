package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"agentls/internal/base/environ"
	"agentls/internal/base/keyring"
)

const (
	loginTimeout = 5 * time.Minute
	tokenTimeout = 30 * time.Second
)

// login is the user's OAuth state for one address. All sessions that name the address share it.
type login struct {
	account string

	mu        sync.Mutex
	challenge http.Header // Of the server's last 401.
	recalled  bool        // The keyring has been asked.
	grant     grant
	// env and client are those of the server that got the grant.
	env    environ.Env
	client *http.Client
}

// grant is what the keyring holds.
type grant struct {
	Config oauth2.Config
	Token  *oauth2.Token
}

func (s *server) login() *login {
	account := fmt.Sprintf("mcp:%x", sha256.Sum256([]byte(s.url)))
	known, _ := s.pool.logins.LoadOrStore(s.url, &login{account: account})
	return known.(*login)
}

func (l *login) challenged(header http.Header) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.challenge = header
}

// sign gives a request the token, if there is one, and renews one that has expired.
func (l *login) sign(request *http.Request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grant.Token == nil {
		return nil
	}
	if !l.grant.Token.Valid() && l.grant.Token.RefreshToken != "" {
		// A cancel must not lose the new token, since the old one may be spent.
		ctx := context.WithValue(context.WithoutCancel(request.Context()), oauth2.HTTPClient, l.client)
		token, err := l.grant.Config.TokenSource(ctx, l.grant.Token).Token()
		refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
		if refused && refusal.Response.StatusCode < http.StatusInternalServerError {
			l.grant = grant{}
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot renew the login: %w", err)
		}
		l.grant.Token = token
		_ = l.store(request.Context()) // The person was told at the login if there is no keyring.
	}
	l.grant.Token.SetAuthHeader(request)
	return nil
}

// expire has the next request renew a token that was refused before its time, and reports whether it can.
func (l *login) expire() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grant.Token == nil || l.grant.Token.RefreshToken == "" {
		return false
	}
	l.grant.Token.Expiry = time.Now()
	return true
}

// recall loads the grant of an earlier run, once, and reports whether there was one.
func (l *login) recall(ctx context.Context, s *server) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recalled || !keyring.Available(s.env) {
		return false
	}
	stored, err := keyring.Get(ctx, l.account)
	l.recalled = ctx.Err() == nil
	l.env = s.env
	l.client = s.plainClient(tokenTimeout)
	return err == nil && json.Unmarshal([]byte(stored), &l.grant) == nil
}

// accept makes a new grant the login's, and stores it.
func (l *login) accept(ctx context.Context, s *server, granted grant) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.grant = granted
	l.recalled = true
	l.env = s.env
	l.client = s.plainClient(tokenTimeout)
	return l.store(ctx)
}

func (l *login) store(ctx context.Context) error {
	if !keyring.Available(l.env) {
		return errors.New("there is no system keyring")
	}
	data, err := json.Marshal(l.grant)
	if err != nil {
		return err
	}
	return keyring.Set(ctx, l.account, string(data))
}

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
