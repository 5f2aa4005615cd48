// Package keyring keeps secrets in the system's keyring.
package keyring

import (
	"context"
	"runtime"

	system "github.com/zalando/go-keyring"

	"agentls/internal/base/environ"
)

const service = "agentls"

// ErrNotFound is the error for an account that has no secret.
var ErrNotFound = system.ErrNotFound

// Available reports, without touching it, whether a client can have a keyring. Elsewhere than on
// macOS and Windows it is a service of the desktop's bus, and asking from a login that has none would launch one.
func Available(env environ.Env) bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || env.Get("DBUS_SESSION_BUS_ADDRESS") != ""
}

// Get returns an account's secret.
func Get(ctx context.Context, account string) (string, error) {
	return unlessCancelled(ctx, func() (string, error) { return system.Get(service, account) })
}

// Set stores an account's secret.
func Set(ctx context.Context, account, secret string) error {
	_, err := unlessCancelled(ctx, func() (string, error) { return "", system.Set(service, account, secret) })
	return err
}

// Delete removes an account's secret.
func Delete(ctx context.Context, account string) error {
	_, err := unlessCancelled(ctx, func() (string, error) { return "", system.Delete(service, account) })
	return err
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
