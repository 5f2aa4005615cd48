package registry

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
	system "agentls/internal/base/keyring"
	"agentls/internal/base/problem"
	"agentls/session/config"
)

// keyring is where keys are kept between runs.
type keyring struct {
	// available reports, without touching it, whether a client can have a keyring.
	available func(env environ.Env) bool
	get       func(ctx context.Context, account string) (string, error)
	set       func(ctx context.Context, account, key string) error
	remove    func(ctx context.Context, account string) error
}

func (p provider) envKey(env environ.Env) string {
	if p.keyEnv == "" {
		return ""
	}
	return strings.TrimSpace(env.Get(p.keyEnv))
}

func (p provider) missingKey() error {
	return problem.NoModel.Errorf(
		"%s needs an API key. Set %s and start agentls again, or run `agentls auth login %s`.",
		p.label, p.keySetting(), p.name)
}

// key returns a provider's key, which is "" where the server may need none.
func (r *Registry) key(ctx context.Context, config config.Config, p provider) (string, error) {
	saved := p.keySource(config.Env) != ""
	key := p.envKey(config.Env)
	switch {
	case key != "":
		return key, checkKey(key, p.keyEnv)
	case len(p.settings.APIKeyCommand) > 0:
		return r.commandKey(ctx, config, p)
	case !p.official && !saved:
		return "", nil
	case !r.keyring.available(config.Env) && saved:
		return "", p.keyOutOfReach()
	case !r.keyring.available(config.Env):
		return "", p.missingKey()
	}
	key, err := r.keyring.get(ctx, p.account())
	switch {
	case err == nil || ctx.Err() != nil:
		return key, err
	case !saved || errors.Is(err, system.ErrNotFound):
		return "", p.missingKey()
	default: // The daemon asks on the bus of the login that started it, which may have ended.
		return "", problem.NoModel.Errorf("The system keyring did not give the key of %s (%v). "+
			"Unlock it, or run `agentls daemon stop`, and try again.", p.label, err)
	}
}

func (r *Registry) saveKey(ctx context.Context, env environ.Env, p provider, key string) error {
	key = strings.TrimSpace(key)
	if key == "" {
		return problem.InvalidParams.Errorf("The key is empty. Paste your %s API key.", p.label)
	}
	if err := checkKey(key, "The key"); err != nil {
		return err
	}
	if !r.keyring.available(env) {
		return p.noKeyring()
	}
	if err := r.keyring.set(ctx, p.account(), key); err != nil {
		return problem.Failed.Errorf(
			"The system keyring did not take the key (%v). Set %s and start agentls again.", err, p.keySetting())
	}
	if err := os.MkdirAll(filepath.Dir(p.loginMark(env)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(p.loginMark(env), nil, 0o600)
}

// checkKey catches a bad paste before it becomes an invalid header.
func checkKey(key, source string) error {
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return problem.BadSettings.Errorf(
			"%s holds a space or another character that no API key has. Copy the key again.", source)
	}
	return nil
}
