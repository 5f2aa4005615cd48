package cli

import (
	"time"

	"agentls/internal/base/problem"
)

// The server keeps a turn's time limit and carries out its cancellation. This file is for one that has frozen.

const (
	// overrun is how long a server may be silent, past the turn's time limit, before it counts as stuck.
	overrun = 10 * time.Second
	// cancelWait is the same for a turn that was cancelled.
	cancelWait = 5 * time.Second
)

func (r *run) timeLimit() time.Duration {
	return time.Duration(r.prompt.Budget.Seconds * float64(time.Second))
}

// silence returns a channel that fires if the next event is too long in coming, or nil.
// It counts from now, so that a slow reader of stdout does not make the server look stuck.
func (r *run) silence() <-chan time.Time {
	switch {
	case r.stopping != nil:
		return time.After(cancelWait)
	case r.timeLimit() == 0 || r.queued || r.session.Session.ResumesAt != 0:
		return nil
	default:
		return time.After(max(r.timeLimit()-time.Since(r.began), 0) + overrun)
	}
}

// skipWait keeps a wait for a vendor's limit from counting, as the server does. Call it after each event.
func (r *run) skipWait() {
	if !r.waitedSince.IsZero() {
		r.began = r.began.Add(time.Since(r.waitedSince))
	}
	r.waitedSince = time.Time{}
	if r.session.Session.ResumesAt != 0 && !r.queued {
		r.waitedSince = time.Now()
	}
}

func (r *run) errSilent() error {
	if r.stopping != nil {
		return problem.Failed.Errorf(
			"the server has not confirmed that the turn is cancelled; see `agentls daemon status`")
	}
	return problem.Failed.Errorf("the time limit of %v has passed, and the server does not answer", r.timeLimit())
}

// abandon returns at once. It leaves a cancellation behind, for a server that comes back to life.
func (r *run) abandon(cause error) {
	r.stop(cause)
	r.finished = true
	r.outcome = cause
}
