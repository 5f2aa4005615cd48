package registry

// The keys that agentls keeps itself: in the system's keyring, or in a private file once the person has agreed.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/keyfile"
	system "agentls/internal/base/keyring"
	"agentls/internal/base/problem"
)

// keyring is where keys are kept between runs.
type keyring struct {
	// available reports, without touching it, whether a client can have a keyring.
	available func(env environ.Env) bool
	get       func(ctx context.Context, account string) (string, error)
	set       func(ctx context.Context, account, key string) error
	remove    func(ctx context.Context, account string) error
}

const inKeyring = "the keyring"

// account names a provider's entry in the keyring, and its file. The name includes the address, unless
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

func (p provider) keyFile(env environ.Env) keyfile.File { return keyfile.Of(env, p.account()) }

// loginMark is the path of an empty file that exists while the keyring has a key.
// Asking the keyring itself could prompt the person to unlock it.
func (p provider) loginMark(env environ.Env) string {
	return filepath.Join(env.DataDir(), "logins", url.QueryEscape(p.account()))
}

func (p provider) loggedIn(env environ.Env) bool {
	_, err := os.Stat(p.loginMark(env))
	return err == nil
}

// savedIn says where agentls keeps a provider's key, or returns "".
func (p provider) savedIn(env environ.Env) string {
	switch file := p.keyFile(env); {
	case file.Exists():
		return string(file)
	case p.loggedIn(env):
		return inKeyring
	}
	return ""
}

// saveKey keeps a key, and tells the person where. Unless they have agreed to a file, now or for
// the key that this one replaces, a keyring that fails gives a problem.NoKeyring that offers one.
func (r *Registry) saveKey(ctx context.Context, env environ.Env, p provider, key string, inFile bool) (string, error) {
	key = strings.TrimSpace(key)
	if key == "" {
		return "", problem.InvalidParams.Errorf("The key is empty. Paste your %s API key.", p.label)
	}
	if err := checkKey(key, "The key"); err != nil {
		return "", err
	}
	file := p.keyFile(env)
	if !inFile {
		err := r.saveInKeyring(ctx, env, p, key)
		if err == nil {
			return "Saved the key in the system keyring.", file.Remove()
		}
		if !problem.Is(err, problem.NoKeyring) || !file.Exists() {
			return "", err
		}
	}
	return fmt.Sprintf("Saved the key in %s, which only you can read.", file), file.Write(key)
}

func (r *Registry) saveInKeyring(ctx context.Context, env environ.Env, p provider, key string) error {
	offerFile := func(cause string) error {
		return problem.NoKeyring.Errorf("%s. The key can go into %s instead, "+
			"a file that is not encrypted but that only you can read.", cause, p.keyFile(env))
	}
	if !r.keyring.available(env) {
		return offerFile("There is no system keyring here")
	}
	if err := r.keyring.set(ctx, p.account(), key); err != nil {
		if ctx.Err() != nil {
			return err
		}
		return offerFile(fmt.Sprintf("The system keyring did not take the key (%v)", err))
	}
	if err := os.MkdirAll(filepath.Dir(p.loginMark(env)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(p.loginMark(env), nil, 0o600)
}

// removeKey removes a provider's key from its file and from the keyring, and tells the person from where.
func (r *Registry) removeKey(ctx context.Context, env environ.Env, p provider) (string, error) {
	file := p.keyFile(env)
	if !file.Exists() {
		return "Removed the key from the system keyring.", r.removeFromKeyring(ctx, env, p)
	}
	if err := file.Remove(); err != nil || !p.loggedIn(env) {
		return fmt.Sprintf("Removed %s.", file), err
	}
	if err := r.removeFromKeyring(ctx, env, p); err != nil {
		return "", fmt.Errorf("Removed %s. %w", file, err) //nolint:staticcheck // These are whole sentences.
	}
	return fmt.Sprintf("Removed %s, and the key in the system keyring.", file), nil
}

func (r *Registry) removeFromKeyring(ctx context.Context, env environ.Env, p provider) error {
	const seeList = "`agentls auth list` shows where each key comes from."
	if !r.keyring.available(env) {
		if p.loggedIn(env) {
			return problem.Failed.Errorf(
				"The key of %s is in the keyring, which this login cannot reach. Run this in your desktop session.",
				p.label)
		}
		return problem.Failed.Errorf("There is no system keyring here, and no key to remove. %s", seeList)
	}
	removeErr := r.keyring.remove(ctx, p.account())
	if removeErr != nil && !errors.Is(removeErr, system.ErrNotFound) {
		return problem.Failed.Errorf(
			"The system keyring did not give up the key (%v). Unlock it and try again.", removeErr)
	}
	if err := os.Remove(p.loginMark(env)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if removeErr != nil {
		return problem.Failed.Errorf("The keyring has no key for %s. %s", p.name, seeList)
	}
	return nil
}
