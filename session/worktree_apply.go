package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/worktree"
	"agentls/session/writer"
)

// applyResult carries the work over, as a turn of its own, and then removes the worktree if nothing would be lost.
func (t *Turn) applyResult(ctx context.Context, git worktree.Git, result worktree.Result) (string, error) {
	unsaved, err := t.carryOver(ctx, git, result)
	if conflicts, ok := errors.AsType[undo.Conflicts](err); ok {
		err = fmt.Errorf("it conflicts with changes made since in %s", strings.Join(firstOf(conflicts, 20), ", "))
	}
	if _, stuck := errors.AsType[writer.Stuck](err); stuck {
		return "", err
	} else if err != nil {
		return "", fmt.Errorf("nothing was applied: %w; the work stays in %s", err, git.Dir)
	}
	notice := fmt.Sprintf("Applied the changes in %s to %s. /undo takes that back.", english.Plural(len(result.Files), "file", ""), git.Checkout) +
		listed("Applied in the editor, which has unsaved changes", unsaved)
	rest, err := t.removeApplied(context.WithoutCancel(ctx), git, result)
	if err != nil {
		return "", fmt.Errorf("the changes were applied, but the worktree stays: %w", err)
	}
	return notice + rest, nil
}

// carryOver returns the files that got their change in an editor alone.
func (t *Turn) carryOver(ctx context.Context, git worktree.Git, result worktree.Result) (unsaved []string, err error) {
	applied := worktree.Applied{Result: result.Tree()}
	if applied.Base, err = git.BaseTree(ctx); err != nil {
		return nil, err
	}
	changes, err := git.Changes(ctx, result)
	if err != nil {
		return nil, err
	}
	s := t.session
	checkout := s.manager.hub.Open(git.Checkout, t.prompt.client.Editor)
	moves, err := undo.Carry(checkout, changes)
	if err != nil {
		return nil, err
	}
	prompt := state.Item{ID: newID(), Kind: state.ItemUser, Text: "/worktree " + verbApply, Status: state.ItemDone, TurnID: t.ID}
	job := writer.Job{SessionID: s.id, Files: checkout, Cause: "before /worktree apply", Commit: func(writeID string, made []checkpoint.Change) error {
		return t.commitFiles(undo.Update{WriteID: writeID, Entries: undo.EntriesOf(t.ID, made)}, conversationChange{
			added: []state.Item{prompt}, applied: map[string][]worktree.Applied{t.ID: {applied}},
		})
	}}
	return moved(checkout, moves).Unsaved, s.manager.writer.Write(ctx, job, moves)
}

// removeApplied returns what is to be said of the files that did not come along.
func (t *Turn) removeApplied(ctx context.Context, git worktree.Git, result worktree.Result) (string, error) {
	if err := git.SetBase(ctx, result.Tree()); err != nil {
		return "", err
	}
	t.stopJobs()
	rest, err := git.Result(ctx)
	if err != nil {
		return "", err
	}
	result.Ignored = rest.Ignored
	leftovers := git.Leftovers(result)
	if len(rest.Files)+len(rest.Repositories)+len(leftovers.TooMuch) > 0 {
		return "\nThe worktree stays, since it holds more; /worktree discard removes it." + describeRest(rest, git.Dir), nil
	}
	return listed("Ignored by git, so not applied; /recover has them", rest.Ignored), t.retireWorktree(ctx, leftovers, "applied")
}

func (t *Turn) discardResult(ctx context.Context) (string, error) {
	t.stopJobs()
	git := t.session.git(t.prompt.client.Env)
	result, err := git.Result(ctx)
	if err != nil {
		return "", t.session.unreadableWorktree(err)
	}
	leftovers := git.Leftovers(result)
	notice := "Discarded the worktree"
	if len(leftovers.Files) > 0 {
		notice += "; /recover has its files"
	}
	return notice + listed("Too much to keep", slices.Concat(leftovers.TooMuch, result.Repositories)), t.retireWorktree(ctx, leftovers, "discarded")
}

// retireWorktree removes the worktree once its leftovers are kept. What has become of the work is applied or discarded.
func (t *Turn) retireWorktree(ctx context.Context, leftovers worktree.Leftovers, fate string) error {
	s := t.session
	batch := writer.Batch{ID: newID(), SessionID: s.id, Cause: "when its worktree was " + fate, Files: leftovers.Files}
	if err := s.manager.store.Keep(batch); err != nil {
		return err
	}
	if err := t.removeWorktree(ctx); err != nil {
		return err
	}
	t.update(func(s *Session) {
		s.note("The user " + fate + " your changes. The folder is now a fresh copy of theirs, without ignored files.")
	})
	return nil
}

// describeRest names what a worktree holds that is never applied.
func describeRest(result worktree.Result, dir string) string {
	return listed("Repositories of their own in "+dir, result.Repositories) + listed("Ignored by git in "+dir, result.Ignored)
}

// appliedIn returns what was applied of the worktree in some turns, oldest first. It takes the lock.
func (t *Turn) appliedIn(turns []string) (applied []worktree.Applied) {
	t.update(func(s *Session) {
		for _, turnID := range turns {
			applied = append(applied, s.applied[turnID]...)
		}
	})
	return applied
}

// reopenWorktree gives the worktree back the work that an undo is about to take out of the checkout. It returns the base until then.
// Git may have dropped its trees, or later work may be in the way. The work is then in /redo and /recover alone.
func (t *Turn) reopenWorktree(ctx context.Context, applied []worktree.Applied) (base string) {
	git := t.session.git(t.prompt.client.Env)
	if !git.Exists() && git.MakeFrom(ctx, applied[len(applied)-1].Result) != nil {
		return ""
	}
	base, err := git.BaseTree(ctx)
	for _, each := range slices.Backward(applied) {
		if err == nil {
			err = git.Unapply(ctx, each)
		}
	}
	return base
}

// shownFrom returns the view in which to name the files of an undo. Those of an apply are in the checkout.
func (t *Turn) shownFrom(u undo.Undo) *workspace.Workspace {
	if t.appliedIn(u.Turns) == nil {
		return t.Files
	}
	return t.session.manager.hub.Open(t.session.worktree.Checkout, nil)
}

// resetBase undoes reopenWorktree. If it fails, work that the checkout has shows as not applied, and applying it changes nothing.
func (t *Turn) resetBase(ctx context.Context, base string) {
	if git := t.session.git(t.prompt.client.Env); base != "" && git.Exists() {
		_ = git.SetBase(context.WithoutCancel(ctx), base)
	}
}
