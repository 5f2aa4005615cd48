package commands

import (
	"context"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/state"
	"agentls/session/worktree"
)

// worktreeAction is one form of /worktree.
type worktreeAction func(worktree.Review, context.Context) (state.Item, error)

var worktreeActions = map[string]worktreeAction{
	"":        worktree.Review.Ask,
	"diff":    worktree.Review.Show,
	"update":  worktree.Review.Update,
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
	work, info := c.session.Worktree(c.client), c.session.Info()
	word, branch, _ := strings.Cut(strings.Join(strings.Fields(c.argument), " "), " ")
	branching := strings.EqualFold(word, "branch")
	switch {
	case !known && !branching:
		return state.Sent{}, problem.InvalidParams.Errorf(
			"use /worktree alone, or with new, diff, update, apply, branch NAME or discard")
	case work.Dir == "":
		return state.Sent{}, problem.InvalidParams.Errorf(
			"this session has no worktree; /worktree new starts one that has")
	case !work.Exists() && !info.Working() && info.Unlanded == state.Lines{}: // Else it is to be counted anew.
		return state.Sent{}, work.Missing()
	case branching:
		if err := work.CheckBranch(c.ctx, branch); err != nil { // The composer keeps the name, to be corrected.
			return state.Sent{}, err
		}
		action = func(r worktree.Review, ctx context.Context) (state.Item, error) { return r.Branch(ctx, branch) }
	}
	return in.Operate("review the worktree of", action.in(c, in))
}

// in returns the action as an operation of the command's session.
func (action worktreeAction) in(c call, in *session.Incoming) session.Action {
	return func(ctx context.Context, op *session.Operation) (outcome, error) {
		review := op.Review()
		if !in.Unattended {
			review.Resolve = func(prompt string) {
				op.Continue(prompt, unlessBroken(c, worktreeAction(worktree.Review.Apply).in(c, in)))
			}
		}
		shown, err := aroundAttempt(ctx, c, in, op, func() (state.Item, error) { return action(review, ctx) })
		return outcome{Notice: shown}, err
	}
}

func worktreeChoices(c call) (all []state.Choice) {
	if c.session.Worktree(c.client).Exists() {
		all = []state.Choice{
			choice("diff", "print the changes"),
			choice("apply", "carry them over to "+c.session.Info().Folder()),
			choice("update", "bring your newer changes into the worktree"),
			choice("branch", "keep them as a branch: /worktree branch NAME"),
			choice("discard", "throw them away"),
		}
	}
	return matching(append(all, choice("new", "start a session in a worktree of its own")), c.argument)
}
