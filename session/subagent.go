package session

import (
	"cmp"
	"context"
	"errors"
	"os"

	"agentls/internal/base/guarded"
	"agentls/internal/base/random"
	"agentls/session/config"
	"agentls/session/consult"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
)

// Role is what sets a named subagent apart. It can only take away from what its parent may do.
type Role struct {
	Name, Prompt string
	// Model and Effort are the parent's where they are "".
	Model, Effort string
	Only          policy.Only
}

// Role returns that of a named subagent's turn, and for any other the zero Role.
func (t *Turn) Role() Role { return t.work.prompt.role }

// CheckModel tells why the turn could not have a subagent with this model, as when its cost could not be counted.
func (t *Turn) CheckModel(name string) error {
	_, err := limitedTurn{t}.Find(name)
	return err
}

// Parent returns the call that a subagent's turn works for, or nil for any other turn.
func (t *Turn) Parent() *ToolRun { return t.work.prompt.parent }

// Root returns the turn that the person follows. Its mode and rules hold for its subagents too.
func (t *Turn) Root() *Turn {
	if parent := t.Parent(); parent != nil {
		return parent.turn.Root()
	}
	return t
}

// newChild returns a subagent's session, which the caller must release, and its prompt.
// It has no title, which keeps it out of lists and lets the store prune it.
func (r *ToolRun) newChild(task string, role Role) (*Session, *Incoming, error) {
	t := r.turn
	set := t.Settings
	child, err := t.work.session.manager.create(Record{
		Session: state.Session{ID: random.ID(), Cwd: t.Cwd, Origin: t.Info.Origin},
		Chosen: config.Chosen{
			Agent: set.Agent, Mode: t.Mode(),
			Model: cmp.Or(role.Model, set.Model), Effort: cmp.Or(role.Effort, set.Effort),
		},
	})
	if err != nil {
		return nil, nil, err
	}
	in := child.incoming(t.work.prompt.Client, Prompt{Text: task})
	in.parent, in.role = r, role
	return child, in, nil
}

// RunSubagent has a child session work on a task, and returns its last answer and its id.
func (r *ToolRun) RunSubagent(ctx context.Context, task string, role Role) (answer, childID string, err error) {
	t := r.turn
	child, in, err := r.newChild(task, role)
	if err != nil {
		return "", "", err
	}
	defer child.Release()
	child.state.With(func(l *locked) { l.beginTurn(in) })
	defer context.AfterFunc(ctx, func() { child.contain(func() { child.Cancel() }) })()
	child.goroutines.Wait()

	// The budget has counted the child's requests already.
	usage := child.Info().Usage
	usage.ContextTokens, usage.ContextWindow = 0, 0
	t.showUsage(usage)
	child.state.With(func(l *locked) { answer, err = conclusion(l.view.Items, l.history.Messages()) })
	return answer, child.id, errors.Join(ctx.Err(), err)
}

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
		child.state.With(func(l *locked) { answer, err = conclusion(l.view.Items, l.history.Messages()) })
		title, prompt = task.GoOn(child.Snapshot().Items, answer), ""
	}
	return answer, err
}

// runWatched runs the prompt's turn to its end, and cancels it if ctx ends first.
func (in *Incoming) runWatched(ctx context.Context, watch func(state.Snapshot)) error {
	s, woken := in.session, make(chan struct{}, 1)
	subscription, _, err := s.Attach(in.Client, 1, func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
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
	record := Record{Session: state.Session{ID: random.ID(), Cwd: s.origin}, Values: consult.Values()}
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

// conclusion returns the answer that ended the last turn, or why there is none.
func conclusion(items []state.Item, messages []history.Message) (string, error) {
	if last := items[len(items)-1]; last.Kind == state.ItemNotice && last.Status != state.ItemDone {
		return "", errors.New(last.Text)
	}
	if n := len(messages); n > 0 && messages[n-1].Role == history.RoleAssistant {
		return messages[n-1].Text, nil
	}
	return "", errors.New("the subagent ended without an answer")
}
