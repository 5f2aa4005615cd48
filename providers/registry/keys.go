package registry

import (
	"context"
	"errors"
	"strings"

	"agentls/internal/base/environ"
	system "agentls/internal/base/keyring"
	"agentls/internal/base/problem"
	"agentls/session/config"
)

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
	case p.keyFile(config.Env).Exists():
		return p.fileKey(config.Env)
	case !p.official && !saved:
		return "", nil
	case !r.keyring.available(config.Env):
		return "", p.keyWithoutKeyring(config.Env)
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

func (p provider) fileKey(env environ.Env) (string, error) {
	file := p.keyFile(env)
	key, err := file.Read()
	if err == nil && key == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", problem.NoModel.Errorf("%s gave no key (%v). Run `agentls auth login %s`.", file, err, p.name)
	}
	return key, checkKey(key, string(file))
}

// checkKey catches a bad paste before it becomes an invalid header.
func checkKey(key, source string) error {
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return problem.BadSettings.Errorf(
			"%s holds a space or another character that no API key has. Copy the key again.", source)
	}
	return nil
}

// keyWithoutKeyring returns the problem of a key that only a keyring could have, or nil.
func (p provider) keyWithoutKeyring(env environ.Env) error {
	switch source := p.keySource(env); {
	case source == inKeyring:
		return p.keyOutOfReach()
	case source == "" && p.official:
		return p.missingKey()
	}
	return nil
}
