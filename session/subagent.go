package session

import (
	"context"
	"errors"

	"agentls/session/history"
	"agentls/session/state"
)

// Parent returns the call that a subagent's turn works for, or nil for any other turn.
func (t *Turn) Parent() *ToolRun { return t.prompt.parent }

// root returns the turn that the person follows. Its mode, rules, approvals, jobs and
// list of changes serve its subagents too, so none of them can be looser than it is.
func (t *Turn) root() *Turn {
	if parent := t.Parent(); parent != nil {
		return parent.turn.root()
	}
	return t
}

// Delegate has a child session work on a task, and returns its last answer and its
// id. The child has no title, which keeps it out of lists and lets the store prune it.
func (r *ToolRun) Delegate(ctx context.Context, task string) (answer, childID string, err error) {
	t := r.turn
	child, err := t.session.manager.create(Record{
		Session: state.Session{ID: newID(), Cwd: t.Cwd, Origin: t.Info.Origin},
		Chosen:  Chosen{Agent: t.Settings.Agent, Model: t.Settings.Model, Mode: t.Mode(), Effort: t.Settings.Effort},
	})
	if err != nil {
		return "", "", err
	}
	defer child.Release()
	child.locked(func() {
		child.beginTurn(&prompt{Prompt: Prompt{Text: task}, itemID: newID(), client: t.prompt.client, parent: r})
	})
	defer context.AfterFunc(ctx, func() { child.contain(func() { child.Cancel() }) })()
	child.work.Wait()

	usage := child.Info().Usage
	usage.ContextTokens, usage.ContextWindow = 0, 0
	t.tally(usage)
	answer, err = child.conclusion()
	return answer, child.id, errors.Join(ctx.Err(), err)
}

// conclusion returns the answer that ended the last turn, or why there is none. It takes the lock.
func (s *Session) conclusion() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := s.view.Items[len(s.view.Items)-1]; last.Kind == state.ItemNotice && last.Status != state.ItemDone {
		return "", errors.New(last.Text)
	}
	if n := len(s.history); n > 0 && s.history[n-1].Role == history.RoleAssistant {
		return s.history[n-1].Text, nil
	}
	return "", errors.New("the subagent ended without an answer")
}

// askParent opens a subagent's approvals in the session that the person follows.
func (r *ToolRun) askParent(ctx context.Context, approvals []*approval) error {
	for _, a := range approvals {
		a.Title = "Subagent: " + a.Title
		if a.Heading != "" {
			a.Heading = "Subagent: " + a.Heading
		}
	}
	return r.turn.Parent().wait(ctx, approvals...)
}
