package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"agentls/session/state"
)

// meter holds what a turn and its subagents have used since it began, or since the person let it go on.
// The lock of the root turn's session guards it.
type meter struct {
	budget state.Budget
	steps  int
	cost   float64
	// worked is the time before since, which is zero while the person is waited for.
	worked  time.Duration
	since   time.Time
	waiting int
	timer   *time.Timer

	// spent ends when a limit is reached.
	spent context.Context
	spend context.CancelFunc
	// asking has room for one, so that subagents at a limit share a question.
	asking chan struct{}
	// stopped tells why the turn was ended at a limit.
	stopped string
}

// startMeter gives the turn its budget: the prompt's, and where that has no limit, the settings'.
func (t *Turn) startMeter() {
	own, set := t.prompt.Budget, t.Settings.Budget
	t.meter = meter{asking: make(chan struct{}, 1), budget: state.Budget{
		Steps: cmp.Or(own.Steps, set.Steps), Cost: cmp.Or(own.Cost, set.Cost), Seconds: cmp.Or(own.Seconds, set.Duration().Seconds()),
	}}
	if t.Parent() != nil {
		t.meter.budget = state.Budget{}
	}
	t.renewBudget()
}

func (t *Turn) renewBudget() {
	m := &t.meter
	m.stopClock()
	m.steps, m.cost, m.worked = 0, 0, 0
	m.spent, m.spend = context.WithCancel(context.Background())
	t.startClock()
}

func (m *meter) allowed() time.Duration {
	return time.Duration(m.budget.Seconds * float64(time.Second))
}

func (m *meter) stopClock() {
	if !m.since.IsZero() {
		m.worked, m.since = m.worked+time.Since(m.since), time.Time{}
		m.timer.Stop()
	}
}

func (t *Turn) startClock() {
	m := &t.meter
	if m.budget.Seconds == 0 || m.waiting > 0 {
		return
	}
	m.since = time.Now()
	m.timer = t.session.after(m.allowed()-m.worked, func() {
		t.measure(func(m *meter) {
			if t.prompt.Unattended { // There is nothing to pause for, and a command may run for an hour yet.
				t.stopAt(m.reached())
			}
		})
	})
}

// reached describes the limit that is reached, or returns "".
func (m *meter) reached() string {
	worked := m.worked
	if !m.since.IsZero() {
		worked += time.Since(m.since)
	}
	switch {
	case m.budget.Steps > 0 && m.steps >= m.budget.Steps:
		return "its limit of " + english.Plural(m.budget.Steps, "step", "")
	case m.budget.Cost > 0 && m.cost >= m.budget.Cost:
		return fmt.Sprintf("its cost limit of $%s, with $%s", humanize.Ftoa(m.budget.Cost), humanize.FtoaWithDigits(m.cost, 4))
	case m.budget.Seconds > 0 && worked >= m.allowed():
		return fmt.Sprint("its time limit of ", m.allowed())
	}
	return ""
}

// measure changes or reads the meter that counts this turn's work. It takes the lock.
func (t *Turn) measure(change func(m *meter)) {
	t = t.root()
	t.update(func(*Session) {
		change(&t.meter)
		if t.meter.waiting == 0 && t.meter.reached() != "" {
			t.meter.spend()
		}
	})
}

// pauseClock keeps the time until resume from counting. It takes the lock.
func (t *Turn) pauseClock() (resume func()) {
	t.measure(func(m *meter) {
		m.waiting++
		m.stopClock()
	})
	return func() {
		t.measure(func(m *meter) {
			m.waiting--
			t.root().startClock()
		})
	}
}

// charge counts a request's cost. It takes the lock.
func (t *Turn) charge(request state.Usage) {
	unpriced := false
	t.measure(func(m *meter) {
		m.cost += request.Cost
		unpriced = m.budget.Cost > 0 && m.cost == 0 && request.OutputTokens > 0
	})
	if unpriced {
		t.NoticeOnce("unpriced", "The cost limit has no effect, since this model or agent has no known price. Limit steps or time instead.")
	}
}

// CountStep counts a step against the budget.
func (t *Turn) CountStep() { t.measure(func(m *meter) { m.steps++ }) }

// Spent returns a context that ends when the turn reaches a limit, for an agent that must then be interrupted.
// AwaitBudget may renew it.
func (t *Turn) Spent() context.Context {
	spent := context.Background()
	t.measure(func(m *meter) { spent = m.spent })
	return spent
}

// AwaitBudget returns once the turn may take a step. At a limit it asks the person,
// and ends the turn unless they give it as much again.
func (t *Turn) AwaitBudget(ctx context.Context) error {
	t = t.root()
	select {
	case t.meter.asking <- struct{}{}:
		defer func() { <-t.meter.asking }()
	case <-ctx.Done():
	}
	limit := ""
	t.measure(func(m *meter) { limit = m.reached() })
	if limit == "" || ctx.Err() != nil {
		return ctx.Err()
	}
	goOn, err := t.askToGoOn(ctx, limit)
	if err != nil {
		return err
	}
	if goOn {
		t.measure(func(*meter) { t.renewBudget() })
		return nil
	}
	t.measure(func(*meter) { t.stopAt(limit) })
	return errors.New("the turn has reached " + limit)
}

func (t *Turn) askToGoOn(ctx context.Context, limit string) (bool, error) {
	const goOn, stop = "Go on, with as much again", "Stop the turn"
	if t.prompt.Unattended {
		return false, nil
	}
	run := t.StartTool(state.Tool{Name: "budget", Kind: state.ToolQuestion, Title: "whether to go past " + limit})
	replies, err := run.Ask(ctx, Question{Text: "The turn has reached " + limit + ". What now?", Choices: []string{goOn, stop}})
	if err != nil {
		return false, err
	}
	run.Finish(state.ItemDone, "")
	return slices.Contains(replies[0].Choices, goOn), nil
}

// stopAt ends the turn, with all its subagents and commands.
func (t *Turn) stopAt(limit string) {
	t.meter.stopped = cmp.Or(t.meter.stopped, "The turn was stopped at "+limit+`. Send "continue" to the session for more.`)
	t.cancel()
}
