package worktree

import (
	"context"
	"fmt"
	"os"
	"slices"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/writer"
)

// removeLanded removes the worktree of a result that has met its fate, such as "applied", unless it holds more.
// It returns what is to be said of the files that did not come along.
func (r Review) removeLanded(ctx context.Context, result Result, fate string) (string, error) {
	if err := r.SetBase(ctx, result.tree); err != nil {
		return "", err
	}
	r.Conversation.StopJobs()
	rest, err := r.Result(ctx)
	if err != nil {
		return "", err
	}
	result.Ignored = rest.Ignored
	leftovers := r.Leftovers(result)
	if len(rest.Files)+len(rest.Repositories)+len(leftovers.TooMuch) > 0 {
		return "\nThe worktree stays, since it holds more; /worktree discard removes it." + r.describeRest(rest), nil
	}
	text := cut.Listing("Ignored by git, so not "+fate+"; /recover has them", rest.Ignored)
	text += r.describeOwnBranch(ctx)
	return text, r.keepAndRemove(ctx, leftovers, fate)
}

// Discard removes the worktree, and keeps its files for /recover.
func (r Review) Discard(ctx context.Context) (state.Item, error) {
	r.Conversation.StopJobs()
	result, err := r.read(ctx)
	if err != nil {
		return state.Item{}, err
	}
	leftovers := r.Leftovers(result)
	text := "Discarded the worktree"
	if len(leftovers.Files) > 0 {
		text += "; /recover has its files"
	}
	text += cut.Listing("Too much to keep", slices.Concat(leftovers.TooMuch, result.Repositories))
	text += r.describeOwnBranch(ctx)
	return notice.Text(text), r.keepAndRemove(ctx, leftovers, "discarded")
}

// RemoveIfUnchanged removes the worktree of a task that has changed no file of the project and made no commit.
// What it has left in ignored files, such as a cache, goes to /recover.
func (r Review) RemoveIfUnchanged(ctx context.Context, result Result) (shown state.Item, removed bool) {
	if result.tree == "" || len(result.Files)+len(result.Repositories) > 0 {
		return shown, false
	}
	if head, err := r.commit(ctx, r.Dir, "HEAD"); err == nil && r.hasCommits(head) {
		const format = "No file has changed, but the worktree stays for its commit %.7s. Your HEAD has not moved."
		return notice.Text(fmt.Sprintf(format, head)), false
	}
	leftovers := r.Leftovers(result)
	if len(leftovers.TooMuch) > 0 || r.keep(leftovers, "removed") != nil || r.remove(ctx) != nil {
		return shown, false // The turn's notice tells what it holds.
	}
	_ = os.RemoveAll(r.kept("")) // Nothing was applied that an undo could ask for.
	if len(leftovers.Files) > 0 {
		shown = notice.Text("The worktree had nothing to apply, and is removed." +
			cut.Listing("Ignored by git; /recover has them", result.Ignored))
	}
	r.Conversation.Note("Your last turn changed no file that git sees. " + freshCopy)
	return shown, true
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

const freshCopy = "The folder is now a fresh copy of the user's, without the ignored files that you made."

// keepAndRemove removes the worktree once its leftovers are kept.
func (r Review) keepAndRemove(ctx context.Context, leftovers Leftovers, fate string) error {
	if err := r.keep(leftovers, fate); err != nil {
		return err
	}
	if err := r.remove(ctx); err != nil {
		return err
	}
	r.Conversation.Note("The user has had your changes " + fate + ". " + freshCopy)
	return nil
}

func (r Review) keep(leftovers Leftovers, fate string) error {
	cause := "when its worktree was " + fate
	return r.Keep(writer.Batch{ID: random.ID(), SessionID: r.id(), Cause: cause, Files: leftovers.Files})
}

func (r Review) remove(ctx context.Context) error {
	r.Conversation.StopJobs()
	r.Conversation.StopAgent()
	return r.Remove(context.WithoutCancel(ctx))
}
