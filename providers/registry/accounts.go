package registry

import (
	"cmp"
	"context"
	"strings"

	"agentls/internal/base/environ"
	system "agentls/internal/base/keyring"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/config"
)

const fromCommand = "api_key_command"

// keySource says where a provider's key would come from, or returns "".
func (p provider) keySource(env environ.Env) string {
	switch {
	case p.envKey(env) != "":
		return p.keyEnv
	case len(p.settings.APIKeyCommand) > 0:
		return fromCommand
	}
	return p.savedIn(env)
}

func (p provider) mayNeedKey() bool { return p.defaultModel != "" || p.settings.BaseURL != "" }

// Account is a provider that may have a key.
type Account struct {
	Provider string `json:"provider"`
	// Source is where its key comes from, or "".
	Source string `json:"source"`
}

// Accounts lists the providers that need a key or have one.
func Accounts(config config.Config) (accounts []Account) {
	for _, p := range withCompleters(known(config)) {
		if source := p.keySource(config.Env); source != "" || p.mayNeedKey() {
			accounts = append(accounts, Account{Provider: p.name, Source: source})
		}
	}
	return accounts
}

// CheckKey returns what is wrong with a provider's key. It asks no server or keyring, and runs no command.
func CheckKey(config config.Config, name string) error {
	all := withCompleters(known(config))
	p := all[index(all, name)]
	switch {
	case p.envKey(config.Env) != "":
		return checkKey(p.envKey(config.Env), p.keyEnv)
	case len(p.settings.APIKeyCommand) > 0:
		if _, err := findProgram(config, p.settings.APIKeyCommand[0]); err != nil {
			return problem.BadSettings.Errorf(
				"providers.%s.api_key_command cannot start (%v). Install it, or correct the command.", name, err)
		}
	case p.keySource(config.Env) == "":
		if p.official || p.settings.APIKeyEnv != "" {
			return p.missingKey()
		}
	case p.keyFile(config.Env).Exists():
		_, err := p.fileKey(config.Env)
		return err
	case !system.Available(config.Env):
		return p.keyOutOfReach()
	}
	return nil
}

// Login keeps the key that ask returns, and returns what the person should know. If no keyring takes it,
// agree is given the offer of a private file. Someone who has no model yet gets the provider's default.
func (r *Registry) Login(
	ctx context.Context, config config.Config, name string,
	inFile bool, ask func() (string, error), agree func(offer error) error,
) (told string, err error) {
	p, err := providerWithKey(config, name)
	if err != nil {
		return "", err
	}
	key, err := ask()
	if err != nil {
		return "", err
	}
	_, _, noModel := resolve(config)
	told, err = r.saveKey(ctx, config.Env, p, key, inFile)
	if problem.Is(err, problem.NoKeyring) {
		if err = agree(err); err == nil {
			told, err = r.saveKey(ctx, config.Env, p, key, true)
		}
	}
	switch {
	case err != nil:
		return "", err
	case p.keyIsGiven(config.Env):
		return told + " " + p.keySource(config.Env) + " is set, and is used instead.", nil
	case config.Settings.Model == "" && noModel != nil && p.defaultModel != "":
		chosen := p.name + "/" + p.defaultModel
		return told + " Your model is now " + chosen + ".", settings.SaveDefault(config.Env, "model", chosen)
	}
	return told, nil
}

// Logout removes the key that Login has kept, and returns what the person should know.
func (r *Registry) Logout(ctx context.Context, config config.Config, name string) (told string, err error) {
	p, err := providerWithKey(config, name)
	if err != nil {
		return "", err
	}
	return r.removeKey(ctx, config.Env, p)
}

// keyIsGiven reports whether a variable or a command has the key, so that a saved one would not count.
func (p provider) keyIsGiven(env environ.Env) bool {
	return p.envKey(env) != "" || len(p.settings.APIKeyCommand) > 0
}

// providerWithKey returns the named provider, unless it takes no key.
func providerWithKey(config config.Config, name string) (provider, error) {
	all := withCompleters(known(config))
	i := index(all, strings.ToLower(name))
	switch {
	case i < 0:
		return provider{}, problem.InvalidParams.Errorf("There is no provider %q. Use one of %s.", name, names(all))
	case all[i].managed:
		return provider{}, problem.InvalidParams.Errorf("A local model needs no key.")
	default:
		return all[i], nil
	}
}

func (p provider) keyOutOfReach() error {
	return problem.NoModel.Errorf(
		"The key of %s is in the keyring, which this login cannot reach. Set %s, or enter the key again.",
		p.label, p.keySetting())
}

// keySetting names what to set for a provider to have a key.
func (p provider) keySetting() string {
	return cmp.Or(p.keyEnv, "providers."+p.name+".api_key_env or api_key_command")
}
