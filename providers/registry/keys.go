package registry

import (
	"context"
	"runtime"
	"strings"

	system "github.com/zalando/go-keyring"

	"agentls/internal/environ"
	"agentls/session/state"
)

// keyring is where keys are kept between runs.
type keyring interface {
	// available reports, without touching it, whether a client can have a keyring.
	available(env environ.Env) bool
	get(account string) (string, error)
	set(account, key string) error
}

type systemKeyring struct{}

const keyringService = "agentls"

// Elsewhere than on macOS and Windows the keyring is a service of the desktop's
// bus. Asking for it from a login that has none would launch one.
func (systemKeyring) available(env environ.Env) bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || env.Get("DBUS_SESSION_BUS_ADDRESS") != ""
}

func (systemKeyring) get(account string) (string, error) { return system.Get(keyringService, account) }

func (systemKeyring) set(account, key string) error { return system.Set(keyringService, account, key) }

func (p provider) envKey(env environ.Env) string {
	if p.keyEnv == "" {
		return ""
	}
	return strings.TrimSpace(env.Get(p.keyEnv))
}

func (p provider) missingKey() error {
	return state.ReasonNoModel.Errorf("%s needs an API key. Set %s and start agentls again.", p.label, p.keyEnv)
}

// key returns a provider's key, which is "" where the server may need none. A key
// from the keyring goes to the vendor's own address and to no other.
func (r *Registry) key(ctx context.Context, env environ.Env, p provider) (string, error) {
	if key := p.envKey(env); key != "" || !p.hosted {
		return key, checkKey(key, p.keyEnv)
	}
	if !r.keyring.available(env) {
		return "", p.missingKey()
	}
	key, err := unlessCancelled(ctx, func() (string, error) { return r.keyring.get(p.name) })
	if err != nil && ctx.Err() == nil {
		return "", p.missingKey()
	}
	return key, err
}

func (r *Registry) saveKey(ctx context.Context, env environ.Env, p provider, key string) error {
	if key = strings.TrimSpace(key); key == "" {
		return state.ReasonInvalidParams.Errorf("The key is empty. Paste your %s API key.", p.label)
	}
	if err := checkKey(key, "The key"); err != nil {
		return err
	}
	if !r.keyring.available(env) {
		return state.ReasonFailed.Errorf("There is no system keyring to keep the key in. Set %s and start agentls again.", p.keyEnv)
	}
	if _, err := unlessCancelled(ctx, func() (string, error) { return "", r.keyring.set(p.name, key) }); err != nil {
		return state.ReasonFailed.Errorf("The system keyring did not take the key (%v). Set %s and start agentls again.", err, p.keyEnv)
	}
	return nil
}

// checkKey catches a bad paste before it becomes an invalid header.
func checkKey(key, source string) error {
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return state.ReasonBadSettings.Errorf("%s holds a space or another character that no API key has. Copy the key again.", source)
	}
	return nil
}

// unlessCancelled runs a call that cannot be interrupted, such as one that waits
// for a person to unlock their keyring.
func unlessCancelled(ctx context.Context, call func() (string, error)) (string, error) {
	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
