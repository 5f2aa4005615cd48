package commands

import (
	"context"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/state"
	"agentls/session/worktree"
)

var worktreeActions = map[string]func(worktree.Review, context.Context) (state.Item, error){
	"":        worktree.Review.Ask,
	"diff":    worktree.Review.Show,
	"apply":   worktree.Review.Apply,
	"discard": worktree.Review.Discard,
}

func manageWorktree(c call, in *session.Incoming) (state.Sent, error) {
	name := strings.ToLower(c.argument)
	if name == "new" {
		started, err := startSibling(c, true)
		if err != nil {
			return state.Sent{}, err
		}
		return in.Conclude(started)
	}
	if name == "" && in.Unattended {
		name = "diff"
	}
	action, known := worktreeActions[name]
	work := c.session.Worktree(c.client)
	switch {
	case !known:
		return state.Sent{}, problem.InvalidParams.Errorf("use /worktree alone, or with new, diff, apply or discard")
	case work.Dir == "":
		return state.Sent{}, problem.InvalidParams.Errorf(
			"this session has no worktree; /worktree new starts one that has")
	case !work.Exists() && !c.session.Info().Working():
		return state.Sent{}, work.Missing()
	}
	return in.Operate("review the worktree of", func(ctx context.Context, op *session.Operation) (outcome, error) {
		shown, err := aroundAttempt(ctx, c, in, op, func() (state.Item, error) { return action(op.Review(), ctx) })
		return outcome{Notice: shown}, err
	})
}

func worktreeChoices(c call) (all []state.Choice) {
	if c.session.Worktree(c.client).Exists() {
		all = []state.Choice{
			choice("diff", "print the changes"),
			choice("apply", "carry them over to "+c.session.Info().Folder()),
			choice("discard", "throw them away"),
		}
	}
	return matching(append(all, choice("new", "start a session in a worktree of its own")), c.argument)
}
