package quota

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"agentls/internal/base/cut"
	"agentls/session/state"
)

// Candidate is who may work on a turn: a model of the native agent, or a hosted agent.
type Candidate struct {
	// Name is as in the setting fallback: provider/model, or the hosted agent's id.
	Name string
	// Agent and Model are the choices that lead to it.
	Agent, Model string
}

// Turn is what a relay needs of the turn that the person follows.
type Turn interface {
	// Find returns the candidate of a name, or why it cannot take the turn over.
	Find(name string) (Candidate, error)
	// SetUp names the models and agents that this machine offers, the likeliest first.
	SetUp(ctx context.Context) []string
	// Ask puts a question to the person, and returns the id of the option that they chose.
	Ask(ctx context.Context, question state.Approval) (string, error)
	// Choose makes a candidate the session's, as /agent and /model do.
	Choose(who Candidate) error
	Notice(text string)
	// ShowWait tells clients when the turn goes on, or with the zero time that it does not wait.
	// Meanwhile picked gets the name of whoever the person picks with /agent or /model.
	ShowWait(until time.Time, picked chan<- string)
	// Pause keeps the time until resume from counting against the budget.
	Pause() (resume func())
}

// Options tell how a relay decides.
type Options struct {
	// Unattended has Fallback decide in the person's place. Otherwise its entries only come first in the question.
	Unattended bool
	Fallback   []string
	// Alone keeps the turn with its first candidate. The person may still choose to wait.
	Alone bool
	// Zone is the person's time zone.
	Zone *time.Location
}

// Relay takes one turn past the limits that stop it. The turn's subagents share it, and so one question.
type Relay struct {
	turn    Turn
	options Options
	now     func() time.Time
	// decisions counts them, so that work which began before one follows it.
	decisions atomic.Int64
	// leader is the name of current, for work that must not wait for a decision to learn it.
	leader atomic.Value

	// deciding has room for one, and guards the rest.
	deciding chan struct{}
	current  Candidate
	// limited are the candidates that have met a limit, the latest last.
	limited []limited
	// broken names those that were to take over, and failed at once.
	broken []string
	// entry is the index of the next entry of Fallback.
	entry int
	// awaited names the candidate that the person chose to wait for.
	awaited string
	waits   int
	// ended is why the turn does not go on.
	ended error
}

type limited struct {
	Candidate
	limit *Error
}

// New returns the relay of a turn that starts with a candidate.
func New(turn Turn, first Candidate, options Options) *Relay {
	r := &Relay{turn: turn, options: options, now: time.Now, current: first, deciding: make(chan struct{}, 1)}
	r.leader.Store(first.Name)
	return r
}

var errOvertaken = errors.New("another model or agent has taken the turn over")

// Overtaken returns the error with which an attempt must end if the turn has gone to another
// candidate, as after the limit of one subagent among several.
func (r *Relay) Overtaken(who Candidate) error {
	if r.leader.Load() != who.Name {
		return errOvertaken
	}
	return nil
}

// Attempt has a candidate work until the end or a failure. It reports whether the candidate got to work.
type Attempt func(who Candidate) (worked bool, err error)

// Run makes attempts, starting with a candidate, until one ends without a limit or nobody goes on.
func (r *Relay) Run(ctx context.Context, who Candidate, attempt Attempt) error {
	for tookOver := false; ; {
		decisions := r.decisions.Load()
		worked, err := attempt(who)
		_, isLimit := errors.AsType[*Error](err)
		// Only a try shows that an agent is not signed in, or that a server does not run.
		notSetUp := err != nil && tookOver && !worked
		if ctx.Err() != nil || !isLimit && !notSetUp && !errors.Is(err, errOvertaken) {
			return err
		}
		next, err := r.next(ctx, who, err, decisions)
		if err != nil {
			return err
		}
		tookOver = next.Name != who.Name
		who = next
	}
}

// next returns who goes on after a failure, once it is time. The failed attempt began after this many decisions.
func (r *Relay) next(ctx context.Context, failed Candidate, cause error, decisions int64) (Candidate, error) {
	select {
	case r.deciding <- struct{}{}:
		defer func() { <-r.deciding }()
	case <-ctx.Done():
		return Candidate{}, ctx.Err()
	}
	if r.ended != nil || decisions != r.decisions.Load() || failed.Name != r.current.Name {
		return r.current, r.ended
	}
	defer r.decisions.Add(1)
	defer r.turn.Pause()()
	r.note(failed, cause)
	decide := r.ask
	if r.options.Unattended {
		decide = r.fallBack
	}
	next, err := decide(ctx)
	if err == nil {
		r.current = next
		r.leader.Store(next.Name)
	}
	return r.current, err
}

func (r *Relay) note(failed Candidate, cause error) {
	limit, isLimit := errors.AsType[*Error](cause)
	if isLimit {
		r.limited = slices.DeleteFunc(r.limited, func(l limited) bool { return l.Name == failed.Name })
		r.limited = append(r.limited, limited{failed, limit})
		return
	}
	r.broken = append(r.broken, failed.Name)
	r.skip(failed.Name, cause)
}

func (r *Relay) skip(name string, why error) {
	r.turn.Notice(fmt.Sprintf("Skipped %s: %s", name, cut.FirstLine(why.Error())))
}

// find is Turn.Find without those that have failed in this turn.
func (r *Relay) find(name string) (Candidate, error) {
	who, err := r.turn.Find(name)
	switch {
	case err != nil:
		return who, err
	case slices.Contains(r.broken, who.Name):
		return who, errors.New("it has failed already")
	case slices.ContainsFunc(r.limited, func(l limited) bool { return l.Name == who.Name }):
		return who, errors.New("it is at its limit too")
	}
	return who, nil
}

// Stopped is the failure of a turn that does not go on from a limit.
type Stopped struct{ text string }

func (s *Stopped) Error() string { return s.text }

// stop ends the turn with its latest limit, and what to do next.
func (r *Relay) stop(hint string) error {
	r.ended = &Stopped{r.describe(r.latest()) + " " + hint}
	return r.ended
}

func (r *Relay) latest() limited { return r.limited[len(r.limited)-1] }
