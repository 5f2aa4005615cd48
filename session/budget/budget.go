// Package budget holds a turn and its subagents to their limits on steps, cost and time.
package budget

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/guarded"
	"agentls/session/state"
)

// Turn is what a meter needs of the turn that it measures.
type Turn struct {
	// Ask asks the person whether to go past a limit. It is nil if nobody attends the turn.
	Ask func(ctx context.Context, limit string) (goOn bool, err error)
	// Stop ends the turn, with all its subagents and commands.
	Stop func()
}

// Meter counts what a turn has used since it began, or since the person let it go on.
type Meter struct {
	limits state.Budget
	turn   Turn
	// asking has room for one, so that subagents at a limit share a question.
	asking chan struct{}
	used   guarded.Value[used]
}

type used struct {
	steps int
	cost  float64
	// worked is the time before since. Since is zero while the clock stands.
	worked time.Duration
	since  time.Time
	// earlier is the time before the person last let the turn go on.
	earlier time.Duration
	pauses  int
	alarm   *time.Timer

	spent   context.Context
	spend   context.CancelFunc
	stopped string
}

// Start starts a meter. Where the prompt sets no limit, that of the settings counts. The caller must close it.
func Start(prompt, settings state.Budget, turn Turn) *Meter {
	m := &Meter{turn: turn, asking: make(chan struct{}, 1), limits: state.Budget{
		Steps:   cmp.Or(prompt.Steps, settings.Steps),
		Cost:    cmp.Or(prompt.Cost, settings.Cost),
		Seconds: cmp.Or(prompt.Seconds, settings.Seconds),
	}}
	m.measure(m.renew)
	return m
}

// Close stops the clock. It returns what to tell the person if the turn was ended at a limit.
func (m *Meter) Close() (stopped string) {
	m.Pause()
	return guarded.Get(&m.used, func(u *used) string { return u.stopped })
}

// CountStep counts a step.
func (m *Meter) CountStep() { m.measure(func(u *used) { u.steps++ }) }

// Charge counts a request's cost.
func (m *Meter) Charge(request state.Usage) { m.measure(func(u *used) { u.cost += request.Cost }) }

// LimitsCost reports whether the turn has a cost limit, so that an agent whose cost cannot be counted must refuse it.
func (m *Meter) LimitsCost() bool { return m.limits.Cost > 0 }

// Worked returns all the time that has counted. It is measured only under a time limit.
func (m *Meter) Worked() time.Duration {
	return guarded.Get(&m.used, func(u *used) time.Duration { return u.earlier + u.time() })
}

// Pause keeps the time until resume from counting.
func (m *Meter) Pause() (resume func()) {
	m.measure(func(u *used) {
		u.pauses++
		u.stopClock()
	})
	return func() {
		m.measure(func(u *used) {
			u.pauses--
			m.startClock(u)
		})
	}
}

// Spent returns a context that ends at a limit, for an agent that must then be interrupted. Await may renew it.
func (m *Meter) Spent() (spent context.Context) {
	m.measure(func(u *used) { spent = u.spent })
	return spent
}

// Await returns once the turn may take a step. At a limit it asks the person,
// and ends the turn unless they give it as much again.
func (m *Meter) Await(ctx context.Context) error {
	select {
	case m.asking <- struct{}{}:
		defer func() { <-m.asking }()
	case <-ctx.Done():
	}
	limit := guarded.Get(&m.used, m.reached)
	if limit == "" || ctx.Err() != nil {
		return ctx.Err()
	}
	if m.turn.Ask != nil {
		goOn, err := m.turn.Ask(ctx, limit)
		if err != nil {
			return err
		}
		if goOn {
			m.measure(m.renew)
			return nil
		}
	}
	m.measure(func(u *used) { m.stopAt(u, limit) })
	return errors.New("the turn has reached " + limit)
}

// measure makes a change, and then ends the spent context if a limit is reached.
func (m *Meter) measure(change func(*used)) {
	m.used.With(func(u *used) {
		change(u)
		if u.pauses == 0 && m.reached(u) != "" {
			u.spend()
		}
	})
}

func (m *Meter) renew(u *used) {
	u.stopClock()
	*u = used{earlier: u.earlier + u.worked, pauses: u.pauses, stopped: u.stopped}
	u.spent, u.spend = context.WithCancel(context.Background())
	m.startClock(u)
}

func (m *Meter) allowed() time.Duration {
	return time.Duration(m.limits.Seconds * float64(time.Second))
}

func (m *Meter) startClock(u *used) {
	if m.limits.Seconds == 0 || u.pauses > 0 {
		return
	}
	u.since = time.Now()
	u.alarm = time.AfterFunc(m.allowed()-u.worked, func() {
		m.measure(func(u *used) {
			// With nobody to ask, do not wait for the next step: a command may run for an hour yet.
			if m.turn.Ask == nil && u.pauses == 0 {
				m.stopAt(u, m.reached(u))
			}
		})
	})
}

func (u *used) stopClock() {
	if u.since.IsZero() {
		return
	}
	u.worked += time.Since(u.since)
	u.since = time.Time{}
	u.alarm.Stop()
}

func (u *used) time() time.Duration {
	if u.since.IsZero() {
		return u.worked
	}
	return u.worked + time.Since(u.since)
}

// reached describes the limit that is reached, or returns "".
func (m *Meter) reached(u *used) string {
	switch limits := m.limits; {
	case limits.Steps > 0 && u.steps >= limits.Steps:
		return "its limit of " + english.Plural(limits.Steps, "step", "")
	case limits.Cost > 0 && u.cost >= limits.Cost:
		cost := humanize.FtoaWithDigits(u.cost, 4)
		return fmt.Sprintf("its cost limit of $%s, with $%s", humanize.Ftoa(limits.Cost), cost)
	case limits.Seconds > 0 && u.time() >= m.allowed():
		return fmt.Sprint("its time limit of ", m.allowed())
	}
	return ""
}

func (m *Meter) stopAt(u *used, limit string) {
	u.stopped = cmp.Or(u.stopped, "The turn was stopped at "+limit+`. Send "continue" to the session for more.`)
	m.turn.Stop()
}
