package daemon

import (
	"context"
	"errors"
	"time"

	"agentls/internal/base/environ"
)

// watchInterval is the time between two greetings of Watch. Most commands are over before the first.
const watchInterval = time.Second

// Watch returns an error once the daemon has not answered for about as long as limit, and nil when ctx ends.
// It asks on a connection of its own, since a client's may rightly be silent for long.
func Watch(ctx context.Context, env environ.Env, limit time.Duration) error {
	// One miss proves nothing: it may be this process that was stopped meanwhile.
	const allowedMisses = 2
	dir := dataDirOf(env)
	for misses := 0; misses < allowedMisses; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(watchInterval):
		}
		l, _, err := dir.call(newHello(toStatus, Build{}, Peer{}), limit/allowedMisses)
		if err == nil {
			_ = l.Close()
		}
		if errors.Is(err, errStuck) {
			misses++
		} else {
			misses = 0
		}
	}
	return dir.stuck()
}
