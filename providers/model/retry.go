package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"
)

const (
	maxRetries = 6
	firstWait  = 500 * time.Millisecond
	// maxWait is the longest Retry-After that a turn waits for.
	maxWait = 2 * time.Minute
)

// Retry asks a model until it answers or a fault proves lasting. Before each wait
// it calls again, which must take back what was shown and tell the person.
func Retry(ctx context.Context, m Model, request Request, show func(Delta), again func(notice string)) (Reply, error) {
	wasSilent := false // Each silence takes minutes, so only the first is retried.
	for retries := 0; ; retries++ {
		reply, err := m.Reply(ctx, request, show)
		fault, ok := errors.AsType[*Fault](err)
		if !ok || !fault.worthRetrying(retries) || fault.silent && wasSilent {
			return reply, err
		}
		wasSilent = wasSilent || fault.silent
		wait := firstWait << retries
		wait += rand.N(wait / 4) // jitter, so that sessions do not retry in step
		if fault.RetryAfter != nil {
			wait = *fault.RetryAfter
		}
		if wait > maxWait {
			fault.Advice = fmt.Sprintf("Try again in %s, or pick another model with /model.", wait.Round(time.Second))
			return reply, fault
		}
		slog.Debug("retrying", "cause", fault.Cause, "in", wait)
		rounded := wait.Round(100 * time.Millisecond)
		notice := fmt.Sprintf("%s. Retry %d of %d in %s.", fault.Cause, retries+1, maxRetries, rounded)
		if fault.silent {
			notice = fault.Cause + ". It is asked once more."
		}
		again(notice)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

// worthRetrying is false for a server that was never there. One that has just gone away may be restarting.
func (f *Fault) worthRetrying(retries int) bool {
	return retries < maxRetries && (f.Kind == Transient || f.Kind == Unreachable && retries > 0)
}
