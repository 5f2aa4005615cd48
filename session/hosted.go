package session

import (
	"cmp"
	"context"
	"errors"

	"agentls/internal/base/guarded"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
)

// agentSession implements config.Session, for the agent of this name.
type agentSession struct {
	*Session
	agent string
}

func (a agentSession) Link() config.Link { return guarded.Get(&a.state, a.linkIn) }

func (a agentSession) linkIn(l *locked) config.Link {
	if l.record.Link.Agent != a.agent {
		return config.Link{Agent: a.agent}
	}
	return l.record.Link
}

func (a agentSession) Relink(change func(link *config.Link)) error {
	return a.state.Try(func(l *locked) error {
		l.record.Link = a.linkIn(l)
		change(&l.record.Link)
		l.saveSoon()
		return l.save()
	})
}

func (a agentSession) ShowModel(name string) {
	a.state.With(func(l *locked) {
		if l.view.Session.Agent == a.agent && l.record.Chosen.Model == "" && name != "" {
			l.describe(func(info *state.Session) { info.Model = name })
		}
	})
}

func (a agentSession) Serves() bool { return a.ctx.Err() == nil && len(a.Info().Ports) > 0 }

func (a agentSession) Confine(cfg config.Config, agent boundary.Agent) (boundary.Confinement, error) {
	g := gate{a.Session, cfg}
	rules := a.rulesOutsideTurn(cfg)
	rules.Mode = cfg.Mode
	setup := g.setup(rules)
	setup.Shown = nil // Other sessions may share the process.
	return g.boundary().PlaceAgent(setup, agent)
}

// Subagent is a child session that shows the work of a subagent which a hosted agent runs.
type Subagent struct {
	*Turn
	result chan error
}

// ShowSubagent starts such a session for the call. Its turn lasts until End.
// stop is called if the person cancels it there.
func (r *ToolRun) ShowSubagent(stop func()) (*Subagent, error) {
	child, in, err := r.newChild("", Role{})
	if err != nil {
		return nil, err
	}
	defer child.Release()
	s := &Subagent{result: make(chan error, 1)}
	parent := r.turn
	prepared := make(chan struct{})
	run := func(w *work) error {
		if s.Turn, err = w.prepareTurn(NextTurn{Config: parent.Config, Model: parent.Info.Model}, nil); err != nil {
			return err
		}
		close(prepared)
		select {
		case err := <-s.result:
			return err
		case <-w.ctx.Done():
			stop()
		case <-parent.work.ended:
		}
		return context.Canceled
	}
	w := guarded.Get(&child.state, func(l *locked) *work { return l.begin(in, run) })
	select {
	case <-prepared:
	case <-w.ended:
		return nil, cmp.Or(err, errStopped)
	}
	r.Describe(func(tool *state.Tool) { tool.SessionID, tool.Summary = child.id, "/sessions "+child.id })
	return s, nil
}

// Prompt shows what the subagent is told.
func (s *Subagent) Prompt(text string) error {
	item := state.Item{Kind: state.ItemUser, Text: s.Masks.Mask(text), Status: state.ItemDone, TurnID: s.ID}
	s.work.update(func(l *locked) { item.ID = l.add(item) })
	return s.Record(history.Message{Role: history.RoleUser, ItemID: item.ID, Text: text})
}

// End ends the subagent's turn, with an error if it has failed or was cancelled.
func (s *Subagent) End(err error) {
	if errors.Is(err, context.Canceled) {
		s.work.update(func(l *locked) { l.running.cancelled = true })
	}
	s.result <- err
}
