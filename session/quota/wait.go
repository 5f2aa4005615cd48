package quota

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	// A limit without a known end is tried after firstPause, and then at twice the distance, up to longestPause.
	firstPause   = time.Minute
	longestPause = 15 * time.Minute
	// maxWaits is how often one answer has a turn wait. Without known ends, that outlasts a five-hour limit.
	maxWaits = 24
	// maxUnasked is the longest wait that begins without the person having seen its end.
	maxUnasked = 24 * time.Hour
	// margin allows for a vendor's clock and rounding.
	margin = time.Second
	// glance is how often a wait reads the clock, since timers stand still while a laptop sleeps.
	glance = 20 * time.Second
)

// due returns when to try a candidate again.
func (r *Relay) due(l limited) time.Time {
	now := r.now()
	resets := l.limit.Resets.Add(margin)
	switch {
	case l.limit.Resets.IsZero():
		return now.Add(min(firstPause<<r.waits, longestPause))
	case r.waits > 0 && resets.Before(now.Add(firstPause)): // The vendor's last time was wrong.
		return now.Add(firstPause)
	}
	return resets
}

func (r *Relay) mayWaitUnasked(l limited) bool {
	return r.waits < maxWaits && r.due(l).Sub(r.now()) <= maxUnasked
}

// wait returns a candidate when it is time to try it again, or sooner the one that the person picks meanwhile.
func (r *Relay) wait(ctx context.Context, l limited) (Candidate, error) {
	until := r.due(l).Round(0) // Without its monotonic reading, it is compared by the wall clock.
	r.waits++
	if !until.After(r.now()) {
		return l.Candidate, nil
	}
	r.turn.Notice(fmt.Sprintf("Waiting until %s, to go on with %s.", r.clock(until), l.Name))
	picked := make(chan string, 1)
	r.turn.ShowWait(until, picked)
	defer r.turn.ShowWait(time.Time{}, nil)
	for left := until.Sub(r.now()); left > 0; left = until.Sub(r.now()) {
		select {
		case <-time.After(min(left, glance)):
		case <-ctx.Done():
			return Candidate{}, ctx.Err()
		case name := <-picked:
			who, err := r.turn.Find(name)
			if err == nil {
				r.turn.Notice("Going on with " + who.Name + ".")
				return who, nil
			}
			r.skip(name, err)
		}
	}
	if overslept := r.now().Sub(until) > glance; overslept {
		return l.Candidate, sleep(ctx, glance) // The laptop has just woken, and its network is not up yet.
	}
	return l.Candidate, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// describe tells of a limit, with its end.
func (r *Relay) describe(l limited) string {
	end := "The time of its reset is not known."
	if !l.limit.Resets.IsZero() {
		end = "The limit resets at " + r.clock(l.limit.Resets) + "."
	}
	return strings.TrimSpace(strings.TrimRight(l.limit.Cause, ". ") + ". " + end + " " + l.limit.Advice)
}

// clock writes a time as the person's own clock would show it, with the day unless that is today.
func (r *Relay) clock(t time.Time) string {
	t, now := t.In(r.options.Zone), r.now().In(r.options.Zone)
	switch {
	case t.Format(time.DateOnly) != now.Format(time.DateOnly):
		return t.Format("15:04 MST on Mon, Jan 2")
	case t.Sub(now) < 2*time.Minute:
		return t.Format("15:04:05 MST")
	}
	return t.Format("15:04 MST")
}
