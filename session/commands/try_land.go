package commands

import (
	"context"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/attempts"
	"agentls/session/state"
)

func landAttempt(c call, in *session.Incoming, set attempts.Set) (state.Sent, error) {
	member, err := set.Find(c.argument)
	if err != nil {
		return state.Sent{}, err
	}
	if member.SessionID == c.session.ID() {
		c.argument = "apply"
		return manageWorktree(c, in)
	}
	return in.Operate("land an attempt in", func(ctx context.Context, op *session.Operation) (outcome, error) {
		shown, err := c.desk().Land(ctx, member, asker(in, op))
		return outcome{Notice: shown}, err
	})
}

// asker returns an operation's way to ask the person, or nil if nobody attends it.
func asker(in *session.Incoming, op *session.Operation) attempts.Ask {
	if in.Unattended {
		return nil
	}
	return func(ctx context.Context, question state.Approval) (state.Answer, error) { return op.Ask(ctx, question) }
}

// aroundAttempt runs a form of /worktree, and sees to what follows from it if the session is an attempt.
func aroundAttempt(
	ctx context.Context, c call, in *session.Incoming, op *session.Operation, run func() (state.Item, error),
) (state.Item, error) {
	review := op.Review()
	work := attempts.Worktree{Work: review.Work, Keep: review.Keep}
	return c.desk().Around(ctx, attempts.Action{Session: c.session, Worktree: work, Ask: asker(in, op)}, run)
}

// unlessBroken holds back the landing that follows a resolved conflict, if that has cost an attempt its pass.
func unlessBroken(c call, land session.Action) session.Action {
	passed := attempts.Passed(c.session)
	return func(ctx context.Context, op *session.Operation) (outcome, error) {
		if passed && !attempts.Passed(c.session) {
			return outcome{}, problem.Failed.Errorf("nothing was applied, since the check no longer passes after " +
				"the conflict was resolved; have the agent fix that, or land it again to take it as it is")
		}
		return land(ctx, op)
	}
}
