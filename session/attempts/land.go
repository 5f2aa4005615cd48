package attempts

import (
	"context"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/state"
	"agentls/session/worktree"
)

// Ask puts a question to the person.
type Ask func(ctx context.Context, question state.Approval) (state.Answer, error)

// Land has an attempt apply its worktree, and returns the notice of that. What it asks meanwhile is asked with ask
// too, which is nil if nobody attends.
func (d Desk) Land(ctx context.Context, member Member, ask Ask) (state.Item, error) {
	all, release, err := d.open(member)
	if err != nil {
		return state.Item{}, err
	}
	defer release()
	a := all[0]
	switch {
	case a.working():
		return state.Item{}, problem.Busy.Errorf("%s is still at work; wait for it, or /try stop it", a.name)
	case a.Session == nil || !a.Worktree(d.Client).Exists():
		return state.Item{}, problem.InvalidParams.Errorf("%s has nothing to land; /try shows how each stands", a.name)
	}
	itemID, err := d.Send(a.ID(), "/worktree apply", ask == nil)
	for err == nil && a.working() {
		var waiting []state.Approval
		err = d.Until(ctx, func() bool {
			waiting = a.Snapshot().Approvals
			return len(waiting) > 0 || !a.working()
		})
		if len(waiting) > 0 && ask != nil {
			d.relay(ctx, a, waiting[0], ask)
		}
	}
	if err != nil {
		return state.Item{}, problem.Failed.Errorf("%v; session %s tells how far the landing got", err, a.ID())
	}
	// After a conflict the agent has worked again, and the last notice tells how that went.
	now := a.Snapshot()
	if first := now.ItemIndex(itemID); first >= 0 {
		for _, item := range now.Items[first:] {
			if item.Kind == state.ItemNotice {
				itemID = item.ID
			}
		}
	}
	shown, err := a.answer(itemID)
	shown.Text = worktree.ToldElsewhere(shown.Text, a.ID())
	return shown, err
}

// relay asks an attempt's question where the person is, until it is answered there or in the attempt's session.
func (d Desk) relay(ctx context.Context, a attempt, question state.Approval, ask Ask) {
	ctx, answered := context.WithCancel(ctx)
	defer answered()
	go func() {
		defer answered()
		_ = d.Until(ctx, func() bool {
			return !slices.ContainsFunc(a.Snapshot().Approvals, func(open state.Approval) bool {
				return open.ID == question.ID
			})
		})
	}()
	answer, err := ask(ctx, question)
	if err != nil {
		answer = state.Answer{OptionID: state.OptionDeny}
	}
	_ = a.Respond(question.ID, answer) // Only the first answer counts.
}
