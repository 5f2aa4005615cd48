package worktree

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/session/bound"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// maxDiffBytes is how much of git's diff a notice's text holds.
const maxDiffBytes = 4 << 20

// Conversation is the worktree's session, in which nothing else runs meanwhile.
type Conversation interface {
	Commit(undo.Commit) error
	// Offer asks what is to become of the work. Words that come with no choice, or with the one
	// to keep it, are the agent's next prompt. With another choice they are a note for the model.
	Offer(ctx context.Context, question state.Approval, edits ...workspace.Edit) (state.Answer, error)
	// Note tells the model something, with the next prompt.
	Note(text string)
	// StopJobs and StopAgent end the programs that may still work in the folder.
	StopJobs()
	StopAgent()
}

// Review shows, updates, lands or discards the work. Each method is one form of /worktree, and returns its notice.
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
	// Title is the session's.
	Title string
	// Resolve makes a prompt the agent's next, and applies the work once that is done.
	// It is nil where nobody can be asked, and so is needed by Ask.
	Resolve func(prompt string)
}

// Show shows the work as diffs. The notice's text is git's own diff, for scripts.
func (r Review) Show(ctx context.Context) (state.Item, error) { return r.withFiles(ctx, r.show) }

// withFiles hands on a result that has changed files, and describes any other.
func (r Review) withFiles(
	ctx context.Context, use func(context.Context, Result) (state.Item, error),
) (state.Item, error) {
	if err := r.Missing(); err != nil {
		return state.Item{}, err
	}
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
