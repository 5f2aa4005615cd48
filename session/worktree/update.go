package worktree

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/repo"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/undo"
)

// updated is what an update has done.
type updated struct {
	// brought are the files that the person had changed, and conflicts those that now mark a conflict.
	brought, conflicts []string
}

// Update brings the person's newer work into the worktree. A conflict is marked there, and never in their folder.
func (r Review) Update(ctx context.Context) (state.Item, error) {
	if err := r.Missing(); err != nil {
		return state.Item{}, err
	}
	done, err := r.update(ctx)
	if err != nil {
		return state.Item{}, err
	}
	if done.brought == nil {
		return notice.Text("The worktree has your latest changes already"), nil
	}
	text := done.describe()
	if done.conflicts != nil {
		text += "\nResolve them in " + r.Dir + ", or tell the agent to. Then /worktree apply lands the work."
	}
	return notice.Text(text), nil
}

func (u updated) describe() string {
	count := english.Plural(len(u.brought), "file", "")
	return fmt.Sprintf("Brought your changes in %s into the worktree. /undo takes that back.", count) +
		cut.Listing("Conflicts", u.conflicts)
}

func (r Review) update(ctx context.Context) (done updated, err error) {
	result, err := r.read(ctx)
	if err == nil {
		err = cmp.Or(r.requireSettled(ctx, result), r.requireResolved(ctx, result))
	}
	if err == nil {
		done, err = r.bringIn(ctx, result)
	}
	if err != nil {
		return done, fmt.Errorf("the worktree was not updated: %w", err)
	}
	return done, nil
}

func (r Review) bringIn(ctx context.Context, result Result) (done updated, _ error) {
	next, newer, err := r.newer(ctx, result)
	if err != nil {
		return done, err
	}
	r.Adopt(ctx)
	if len(newer) > 0 {
		if done, err = r.mergeIn(ctx, result, next, newer); err != nil {
			return done, err
		}
	}
	// The files come first. After a crash between the two, the person's changes only pass for the agent's.
	return done, r.buildOn(context.WithoutCancel(ctx), next, next.Base)
}

// mergeIn changes the worktree's files, as a turn of its own that /undo can take back.
func (r Review) mergeIn(ctx context.Context, result Result, next origin, newer []File) (done updated, _ error) {
	ours, err := r.edited(ctx, result.base, sides(result.Files, after)) // Submodules stay as in the base.
	if err != nil {
		return done, err
	}
	m, err := r.merge(ctx, result.base, ours, next.Base)
	if err != nil {
		return done, err
	}
	merging := Result{base: ours}
	if merging.tree, done.conflicts, err = r.markAll(ctx, m); err != nil {
		return done, err
	}
	if merging.Files, err = r.compare(ctx, ours, merging.tree); err != nil {
		return done, err
	}
	changes, err := carrier{Git: r.Git, from: r.Checkout, to: r.Dir}.changes(ctx, merging)
	if err != nil {
		return done, err
	}
	files := r.Open(r.Dir)
	moves, err := undo.Carry(files, changes)
	if err != nil {
		return done, err
	}
	step := Applied{Base: result.base, Result: next.Base, Update: true}
	if err := r.writeAsTurn(ctx, "/worktree update", files, moves, step); err != nil {
		return done, err
	}
	done.brought = pathsOf(newer)
	note := "The user merged their newer changes into this folder, so read these files again: " +
		cut.Names(done.brought, 50) + "."
	if done.conflicts != nil {
		note += " There are conflicts in " + cut.Names(done.conflicts, 50) + ". " + howToResolve
	}
	r.Conversation.Note(note)
	return done, nil
}

// newer returns the checkout as it is now, and the changes that an update would bring from there.
func (g Git) newer(ctx context.Context, result Result) (next origin, newer []File, _ error) {
	last, err := g.originOf(ctx, result.base)
	if err != nil {
		return next, nil, err
	}
	made, err := g.madeBySetup(ctx, last)
	if err != nil {
		return next, nil, err
	}
	next.During = repo.UnderWay(g.Checkout)
	if next.Head, next.Theirs, err = g.checkoutNow(ctx); err != nil {
		return next, nil, err
	}
	all, err := g.compare(ctx, result.base, next.Theirs)
	if err != nil {
		return next, nil, err
	}
	touched, beforeSetup := sides(result.Files, after), sides(made, before)
	hidden, setUp := versions{}, versions{}
	sparse := isSparse(g.Dir)
	for _, f := range all {
		switch {
		case beforeSetup[f.path] == f.after:
			setUp[f.path] = f.before
		case sparse && !touched.has(f.path) && g.leftOut(f):
			hidden[f.path] = f.before
		default:
			newer = append(newer, f)
		}
	}
	if next.Theirs, err = g.edited(ctx, next.Theirs, hidden); err == nil {
		next.Base, err = g.edited(ctx, next.Theirs, setUp)
	}
	return next, newer, err
}

// leftOut reports whether a change of the person's is to a file that the sparse worktree is not meant to have.
func (g Git) leftOut(f File) bool {
	return !exists(filepath.Join(g.Dir, f.path)) &&
		(f.before.mode != absent || !exists(filepath.Join(g.Checkout, f.path)))
}

// checkoutNow returns the person's commit, and the tree of their files.
func (g Git) checkoutNow(ctx context.Context) (head, tree string, err error) {
	if head, err = g.commit(ctx, g.Checkout, "HEAD"); err != nil {
		return "", "", fmt.Errorf("%s is at no commit: %w", g.Checkout, err)
	}
	tree, err = g.snapshot(ctx, g.Checkout, nil)
	return head, tree, err
}

// requireResolved refuses a result that marks a conflict.
func (g Git) requireResolved(ctx context.Context, result Result) error {
	paths, err := g.unresolved(ctx, result)
	if paths != nil {
		const format = "conflicts are still marked in %s; resolve them in %s, or tell the agent to"
		return fmt.Errorf(format, cut.Names(paths, 20), g.Dir)
	}
	return err
}
