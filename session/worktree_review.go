package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/problem"
	"agentls/session/state"
	"agentls/session/worktree"
)

// maxReviewFiles is how many files the question about a result shows. An editor opens a tab for each.
const maxReviewFiles = 30

const (
	verbNew, verbDiff      = "new", "diff"
	verbApply, verbDiscard = "apply", "discard"
)

func worktreeChoices(_ context.Context, call commandCall) []state.Choice {
	choices := []state.Choice{{Text: verbNew, Label: verbNew, Detail: "start a session in a worktree of its own"}}
	if call.worktree.Exists() {
		choices = append([]state.Choice{
			{Text: verbDiff, Label: verbDiff, Detail: "print the changes"},
			{Text: verbApply, Label: verbApply, Detail: "carry them over to " + call.origin},
			{Text: verbDiscard, Label: verbDiscard, Detail: "throw them away"},
		}, choices...)
	}
	return matching(choices, call.argument)
}

// sendWorktree is the command /worktree. It takes the lock.
func (s *Session) sendWorktree(p *prompt) (state.Sent, error) {
	_, verb, _ := parseCommand(strings.ToLower(p.Text))
	switch {
	case verb == verbNew:
		return s.switchToWorktree(p)
	case !slices.Contains([]string{"", verbDiff, verbApply, verbDiscard}, verb):
		return state.Sent{}, problem.InvalidParams.Errorf("use /worktree alone, or with new, diff, apply or discard")
	case s.worktree.Dir == "":
		return state.Sent{}, problem.InvalidParams.Errorf("this session has no worktree; /worktree new starts one that has")
	case s.lacksFolder() && s.Info().Status == state.SessionIdle:
		return state.Sent{}, errNoWorktree
	}
	return sendChore("review the worktree of", func(string) chore {
		return func(ctx context.Context, t *Turn) (outcome, error) {
			if verb == verbDiff || verb == "" && t.prompt.Unattended {
				return t.showResult(ctx)
			}
			text, err := t.settleWorktree(ctx, verb)
			return outcome{notice: text}, err
		}
	})(s, p)
}

func (s *Session) switchToWorktree(p *prompt) (state.Sent, error) {
	created, err := s.sibling(p.client, s.offspringOf(p), true)
	if err != nil {
		return state.Sent{}, err
	}
	defer created.Release()
	s.mu.Lock()
	defer s.mu.Unlock()
	p.itemID = ""
	return state.Sent{SwitchTo: created.id}, s.accept(p)
}

func nothingToApply(result worktree.Result, dir string) string {
	if result.Empty() {
		return "The worktree has no changes"
	}
	return "The worktree has nothing to apply." + describeRest(result, dir)
}

// showResult is /worktree diff.
func (t *Turn) showResult(ctx context.Context) (outcome, error) {
	s := t.session
	git := s.git(t.prompt.client.Env)
	result, err := git.Result(ctx)
	if err != nil {
		return outcome{}, s.unreadableWorktree(err)
	}
	if len(result.Files) == 0 {
		return outcome{notice: nothingToApply(result, git.Dir)}, nil
	}
	shown, err := git.Notice(ctx, result, t.Files, s.maskFor(t.prompt.client))
	return showing(shown), err
}

// settleWorktree does what the verb says, or without one what the person picks from the diff.
func (t *Turn) settleWorktree(ctx context.Context, verb string) (string, error) {
	s := t.session
	git := s.git(t.prompt.client.Env)
	if verb == verbDiscard {
		return t.discardResult(ctx)
	}
	result, err := git.Result(ctx)
	switch {
	case err != nil:
		return "", s.unreadableWorktree(err)
	case len(result.Files) == 0:
		return nothingToApply(result, git.Dir), nil
	case verb == verbApply:
		return t.applyResult(ctx, git, result)
	}
	switch picked, err := t.reviewResult(ctx, git, result); {
	case err != nil:
		return "", err
	case picked == state.OptionAllow:
		return t.applyResult(ctx, git, result)
	case picked == verbDiscard:
		return t.discardResult(ctx)
	}
	return "The worktree stays as it is", nil
}

// reviewResult shows the diffs as an edit's are shown, and returns the option that the person picks.
func (t *Turn) reviewResult(ctx context.Context, git worktree.Git, result worktree.Result) (string, error) {
	review := &approval{confirmation: true, Approval: state.Approval{
		Kind: state.ApprovalEdit, Title: fmt.Sprintf("Apply the changes in %s to %s", english.Plural(len(result.Files), "file", ""), git.Checkout),
		Options: []state.Option{
			{ID: state.OptionAllow, Label: "Apply, and remove the worktree"},
			{ID: verbDiscard, Label: "Discard them, and remove the worktree"},
			{ID: state.OptionDeny, Label: "Keep the worktree"},
		},
	}}
	if len(result.Files) > maxReviewFiles {
		review.Title += fmt.Sprintf(" (the first %d are shown; /worktree diff has all)", maxReviewFiles)
	}
	if len(result.Ignored) > 0 {
		review.Title += "; git ignores " + strings.Join(firstOf(result.Ignored, 3), ", ") + ", which would not come along"
	}
	for _, file := range result.Files[:min(len(result.Files), maxReviewFiles)] {
		edit, err := git.Edit(ctx, file)
		if err != nil {
			return "", err
		}
		review.request.Edits, review.Diffs = append(review.request.Edits, edit), append(review.Diffs, t.Files.Diff(edit))
	}
	err := (&ToolRun{turn: t}).wait(ctx, review)
	return review.answer.OptionID, err
}
