package session

import (
	"context"
	"os"

	"agentls/internal/base/guarded"
	"agentls/internal/base/random"
	"agentls/internal/base/wake"
	"agentls/session/consult"
	"agentls/session/state"
)

// Consult has a child session that can only look work on a task, and returns its last answer.
// It calls watch with that session whenever it has changed.
func (b Side) Consult(ctx context.Context, task consult.Task, watch func(state.Snapshot)) (answer string, _ error) {
	child, end, err := b.newConsultant(task)
	if err != nil {
		return "", err
	}
	defer end()
	defer func() { b.charge(child.Info().Usage) }()
	child.state.With(func(l *locked) {
		for _, message := range task.History {
			l.history.Add(message.TurnID, message)
		}
	})
	title, prompt := task.Title, task.Prompt
	for again := 0; title != "" && again <= consult.MaxGoOn; again++ {
		in := child.incoming(b.in.Client, Prompt{Text: title, Unattended: true, Budget: b.in.Budget})
		in.expansion, in.role = prompt, Role{Only: consult.Only()}
		if err := in.runWatched(ctx, watch); err != nil {
			return "", err
		}
		child.state.With(func(l *locked) {
			_, err = conclusion(l.view.Items, l.history.Messages())
			answer = task.Answer(l.view.Items)
			title, prompt = task.GoOn(l.view.Items, answer), ""
		})
	}
	return answer, err
}

// runWatched runs the prompt's turn to its end, and cancels it if ctx ends first.
func (in *Incoming) runWatched(ctx context.Context, watch func(state.Snapshot)) error {
	s, woken := in.session, wake.NewSignal()
	subscription, _, err := s.Attach(in.Client, 1, woken.Raise)
	if err != nil {
		return err
	}
	defer subscription.Close()
	ended := guarded.Get(&s.state, func(l *locked) <-chan struct{} {
		l.beginTurn(in)
		return l.running.ended
	})
	defer context.AfterFunc(ctx, func() { s.contain(func() { s.Cancel() }) })()
	for working := true; working; {
		select {
		case <-woken:
		case <-ended:
			working = false
		}
		subscription.Take()
		watch(s.Snapshot())
	}
	return ctx.Err()
}

// newConsultant returns a task's session, which like a subagent's has no title, and the function that closes it.
func (b Side) newConsultant(task consult.Task) (_ *Session, end func(), _ error) {
	s, m := b.in.session, b.in.session.manager
	record := Record{Session: state.Session{ID: random.ID(), Cwd: s.origin}, Values: s.own(consult.Values())}
	if s.hasFolder() {
		record.Session.Cwd, record.Session.Origin = s.cwd, s.Info().Origin
	}
	s.state.With(func(l *locked) { record.Chosen = task.Chosen.Over(l.record.Chosen) })
	record.Chosen.Mode = state.ModeAsk
	if !task.Unstored {
		child, err := m.create(record)
		return child, func() { child.Release() }, err
	}
	child := m.newSession(record)
	child.unlock = func() {}
	child.state.With(func(l *locked) { l.unsaved.retired = true })
	return child, func() {
		child.halt()
		child.state.With((*locked).retire)
		_ = os.RemoveAll(m.store.Folder(child.id))
	}, nil
}
