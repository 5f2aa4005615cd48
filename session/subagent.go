package session

import (
	"cmp"
	"context"
	"errors"

	"agentls/internal/base/random"
	"agentls/session/config"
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
		Values: t.work.session.own(nil),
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
	t.Errors.Adopt(&child.errors)

	// The budget has counted the child's requests already.
	usage := child.Info().Usage
	usage.ContextTokens, usage.ContextWindow = 0, 0
	t.showUsage(usage)
	child.state.With(func(l *locked) { answer, err = conclusion(l.view.Items, l.history.Messages()) })
	return answer, child.id, errors.Join(ctx.Err(), err)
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
