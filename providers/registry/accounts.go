package registry

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
	system "agentls/internal/base/keyring"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/config"
)

// account names a provider's entry in the keyring. The name includes the address, unless
// that is the vendor's own, so that a key never follows a provider to another server.
func (p provider) account() string {
	if u, err := p.url(); err == nil && !p.official {
		return p.name + " " + u.Scheme + "://" + u.Host
	}
	if p.name != p.vendor {
		return p.name + " " + p.vendor
	}
	return p.name
}

// loginMark is the path of an empty file that exists while the keyring has a key.
// Asking the keyring itself could prompt the person to unlock it.
func (p provider) loginMark(env environ.Env) string {
	return filepath.Join(env.DataDir(), "logins", url.QueryEscape(p.account()))
}

const fromCommand = "api_key_command"

// keySource says where a provider's key would come from, or returns "".
func (p provider) keySource(env environ.Env) string {
	switch {
	case p.envKey(env) != "":
		return p.keyEnv
	case len(p.settings.APIKeyCommand) > 0:
		return fromCommand
	}
	if _, err := os.Stat(p.loginMark(env)); err == nil {
		return "the keyring"
	}
	return ""
}

// Account is a provider that may have a key.
type Account struct {
	Provider string `json:"provider"`
	// Source is where its key comes from, or "".
	Source string `json:"source"`
}

// Accounts lists the providers that need a key or have one.
func Accounts(config config.Config) (accounts []Account) {
	for _, p := range known(config) {
		if source := p.keySource(config.Env); source != "" || p.defaultModel != "" || p.settings.BaseURL != "" {
			accounts = append(accounts, Account{Provider: p.name, Source: source})
		}
	}
	return accounts
}

// CheckKey returns what is wrong with a provider's key. It asks no server or keyring, and runs no command.
func CheckKey(config config.Config, name string) error {
	all := known(config)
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
	case !system.Available(config.Env):
		return p.keyOutOfReach()
	}
	return nil
}

// Login keeps the key that ask returns in the keyring, and returns what else the person
// should know. Someone who has no model yet gets the provider's default.
func (r *Registry) Login(
	ctx context.Context, config config.Config, name string, ask func() (string, error),
) (note string, err error) {
	p, err := providerWithKey(config, name)
	if err != nil {
		return "", err
	}
	if !r.keyring.available(config.Env) { // before the person has looked for the key
		return "", p.noKeyring()
	}
	key, err := ask()
	if err != nil {
		return "", err
	}
	_, _, noModel := resolve(config)
	if err := r.saveKey(ctx, config.Env, p, key); err != nil {
		return "", err
	}
	switch {
	case p.envKey(config.Env) != "" || len(p.settings.APIKeyCommand) > 0:
		return p.keySource(config.Env) + " is set, and is used instead.", nil
	case config.Settings.Model == "" && noModel != nil && p.defaultModel != "":
		chosen := p.name + "/" + p.defaultModel
		return "Your model is now " + chosen + ".", settings.SaveDefault(config.Env, "model", chosen)
	}
	return "", nil
}

// Logout removes a provider's key from the keyring.
func (r *Registry) Logout(config config.Config, name string) error {
	p, err := providerWithKey(config, name)
	if err != nil {
		return err
	}
	const seeList = "`agentls auth list` shows where each key comes from."
	if !r.keyring.available(config.Env) {
		if _, err := os.Stat(p.loginMark(config.Env)); err == nil {
			return problem.Failed.Errorf(
				"The key of %s is in the keyring, which this login cannot reach. Run this in your desktop session.",
				p.label)
		}
		return problem.Failed.Errorf("There is no system keyring here, and so no key to remove. %s", seeList)
	}
	removeErr := r.keyring.remove(context.Background(), p.account())
	if removeErr != nil && !errors.Is(removeErr, system.ErrNotFound) {
		return problem.Failed.Errorf(
			"The system keyring did not give up the key (%v). Unlock it and try again.", removeErr)
	}
	if err := os.Remove(p.loginMark(config.Env)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if removeErr != nil {
		return problem.Failed.Errorf("The keyring has no key for %s. %s", p.name, seeList)
	}
	return nil
}

// providerWithKey returns the named provider, unless it takes no key.
func providerWithKey(config config.Config, name string) (provider, error) {
	all := known(config)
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

func (p provider) noKeyring() error {
	return problem.Failed.Errorf(
		"There is no system keyring to keep the key in. Set %s and start agentls again.", p.keySetting())
}

func (p provider) keyOutOfReach() error {
	return problem.NoModel.Errorf(
		"The key of %s is in the keyring, which this login cannot reach. Set %s.", p.label, p.keySetting())
}

// keySetting names what to set for a provider to have a key.
func (p provider) keySetting() string {
	return cmp.Or(p.keyEnv, "providers."+p.name+".api_key_env or api_key_command")
}
