package worktree

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session/bound"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/writer"
)

const (
	// maxAskedFiles is how many files the question about a result shows. An editor opens a tab for each.
	maxAskedFiles = 30
	// maxDiffBytes is how much of git's diff a notice's text holds.
	maxDiffBytes = 4 << 20

	optionDiscard = "discard"
)

// Conversation is the worktree's session, in which nothing else runs meanwhile.
type Conversation interface {
	Commit(undo.Commit) error
	Ask(ctx context.Context, question state.Approval, edits ...workspace.Edit) (state.Answer, error)
	// Note tells the model something, with the next prompt.
	Note(text string)
	// StopJobs and StopAgent end the programs that may still work in the folder.
	StopJobs()
	StopAgent()
}

// Review shows, applies or discards the work. Each method is one form of /worktree, and returns its notice.
type Review struct {
	Work
	Conversation Conversation
	// Files is the session's folder.
	Files  *workspace.Workspace
	Writer undo.Writer
	// Keep lists versions of files for /recover.
	Keep func(writer.Batch) error
	// Mask keeps secrets out of the diffs that are shown.
	Mask func(text string) string
}

// Show shows the work as diffs. The notice's text is git's own diff, for scripts.
func (r Review) Show(ctx context.Context) (state.Item, error) { return r.withFiles(ctx, r.show) }

// Apply carries the work over to the checkout, and removes the worktree if nothing would be lost.
func (r Review) Apply(ctx context.Context) (state.Item, error) { return r.withFiles(ctx, r.apply) }

// Ask shows the work as an edit is shown, and does what the person picks.
func (r Review) Ask(ctx context.Context) (state.Item, error) { return r.withFiles(ctx, r.ask) }

// withFiles hands on a result that has changed files, and describes any other.
func (r Review) withFiles(
	ctx context.Context, use func(context.Context, Result) (state.Item, error),
) (state.Item, error) {
	result, err := r.read(ctx)
	switch {
	case err != nil:
		return state.Item{}, err
	case result.Empty():
		return notice.Text("The worktree has no changes"), nil
	case len(result.Files) == 0:
		return notice.Text(r.nothingToApply(result)), nil
	}
	return use(ctx, result)
}

func (r Review) read(ctx context.Context) (Result, error) {
	result, err := r.Result(ctx)
	if err != nil {
		const format = "cannot tell what the worktree holds: %w; save what you need from %s, and delete that folder"
		err = fmt.Errorf(format, err, r.Dir)
	}
	return result, err
}

// edits returns the first n files of a result.
func (r Review) edits(ctx context.Context, result Result, n int) (edits []workspace.Edit, diffs []state.Diff, _ error) {
	edits, err := r.Edits(ctx, result.Files[:min(len(result.Files), n)])
	for _, edit := range edits {
		diffs = append(diffs, r.Files.Diff(edit))
	}
	return edits, diffs, err
}

func (r Review) show(ctx context.Context, result Result) (state.Item, error) {
	_, diffs, err := r.edits(ctx, result, bound.Entries)
	if err != nil {
		return state.Item{}, err
	}
	more := "… and more; see " + r.Dir
	below := ""
	if len(diffs) < len(result.Files) {
		below = more
	}
	shown := notice.Diffs(diffs, below, r.Mask)
	text, err := r.line(ctx, r.private(r.Dir), "diff-tree", "-p", "--ignore-submodules", result.base, result.tree)
	text = r.Mask(text)
	if len(text) > maxDiffBytes {
		text = text[:maxDiffBytes] + "\n" + more
	}
	shown.Text = strings.ToValidUTF8(text, "\uFFFD")
	return shown, err
}

func (r Review) ask(ctx context.Context, result Result) (state.Item, error) {
	edits, diffs, err := r.edits(ctx, result, maxAskedFiles)
	if err != nil {
		return state.Item{}, err
	}
	title := fmt.Sprintf("Apply the changes in %s to %s", result.count(), r.Checkout)
	if len(result.Files) > maxAskedFiles {
		title += fmt.Sprintf(" (the first %d are shown; /worktree diff has all)", maxAskedFiles)
	}
	if len(result.Ignored) > 0 {
		title += "; git ignores " + cut.Names(result.Ignored, 3) + ", which would not come along"
	}
	question := state.Approval{Kind: state.ApprovalEdit, Title: title, Diffs: diffs, Options: []state.Option{
		{ID: state.OptionAllow, Label: "Apply, and remove the worktree"},
		{ID: optionDiscard, Label: "Discard them, and remove the worktree"},
		{ID: state.OptionDeny, Label: "Keep the worktree"},
	}}
	answer, err := r.Conversation.Ask(ctx, question, edits...)
	switch {
	case err != nil:
		return state.Item{}, err
	case answer.OptionID == state.OptionAllow:
		return r.apply(ctx, result)
	case answer.OptionID == optionDiscard:
		return r.Discard(ctx)
	}
	return notice.Text("The worktree stays as it is"), nil
}

// RemoveIfEmpty removes the worktree of a session that is to be deleted. It refuses if work would be lost.
func (r Review) RemoveIfEmpty(ctx context.Context) error {
	result, err := r.read(ctx)
	switch {
	case err != nil:
		return err
	case len(result.Files)+len(result.Repositories) > 0:
		return problem.Failed.Errorf("session %s has work in %s that is not applied; "+
			"send it /worktree apply or /worktree discard first", r.id(), r.Dir)
	case len(result.Ignored) > 0:
		return problem.Failed.Errorf("session %s has files in %s that git ignores (%s); "+
			"take what you need, and send it /worktree discard first", r.id(), r.Dir, cut.Names(result.Ignored, 5))
	}
	return r.remove(ctx)
}

// Turn is one that has worked in the worktree.
type Turn interface {
	Notice(text string)
	NoticeOnce(topic, text string)
}

// Announce tells, as a turn ends, that there is something to apply.
func (g Git) Announce(result Result, turn Turn) {
	switch {
	case len(result.Files) > 0:
		const format = "The worktree of session %s has changes in %s; /worktree applies or discards them"
		turn.Notice(fmt.Sprintf(format, g.id(), result.count()))
	case len(result.Ignored) > 0:
		turn.NoticeOnce("ignored", g.nothingToApply(result))
	}
}

func (t Tree) nothingToApply(result Result) string {
	return "The worktree has nothing to apply." + t.describeRest(result)
}

// describeRest names what the worktree holds that is never applied.
func (t Tree) describeRest(result Result) string {
	return cut.Listing("Repositories of their own in "+t.Dir, result.Repositories) +
		cut.Listing("Ignored by git in "+t.Dir, result.Ignored)
}

func (r Result) count() string { return english.Plural(len(r.Files), "file", "") }
