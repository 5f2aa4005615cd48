package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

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
