package checkpoint

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// Exclusively runs work on a path while no checkpoint looks there, so that none sees half of it.
// The work must not wait for an editor, since other sessions would wait with it.
func (k *Keeper) Exclusively(ctx context.Context, path string, work func() error) error {
	release, err := k.claim(ctx, path)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// waitForClaim is claim for work that cannot be cancelled.
func (k *Keeper) waitForClaim(path string) (release func()) {
	release, _ = k.claim(context.Background(), path) // Only its context makes it fail.
	return release
}

// claim waits until nobody works on a path, above it or below it.
func (k *Keeper) claim(ctx context.Context, path string) (release func(), err error) {
	for {
		k.mu.Lock()
		release, released := k.tryClaim(path)
		k.mu.Unlock()
		if release != nil {
			return release, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// tryClaim claims a path, or returns a channel that is closed when another claim ends. It expects the lock.
func (k *Keeper) tryClaim(path string) (release func(), released <-chan struct{}) {
	if !slices.ContainsFunc(k.claims, func(held string) bool { return overlap(held, path) }) {
		k.claims = append(k.claims, path)
		return func() { k.release(path) }, nil
	}
	if k.released == nil {
		k.released = make(chan struct{})
	}
	return nil, k.released
}

// release ends a claim, once it has accounted for the known changes that waited for it.
func (k *Keeper) release(path string) {
	waited := func(change knownChange) bool { return holds(path, change.Path) }
	for {
		k.mu.Lock()
		i := slices.IndexFunc(k.known, waited)
		if i < 0 {
			break
		}
		change := k.known[i]
		k.known = slices.Delete(k.known, i, i+1)
		k.mu.Unlock()
		k.account(change)
	}
	defer k.mu.Unlock()
	k.claims = slices.DeleteFunc(k.claims, func(held string) bool { return held == path })
	if k.released != nil {
		close(k.released)
		k.released = nil
	}
}

func overlap(a, b string) bool { return holds(a, b) || holds(b, a) }

func holds(dir, path string) bool {
	const separator = string(filepath.Separator)
	return dir == path || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}
