package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentls/internal/wholefile"
	"agentls/session/workspace"
)

// Restore makes a plan's moves, which are in order of path, and then calls commit. If anything fails, it puts back what it did.
func (k *Keeper) Restore(ctx context.Context, files *workspace.Workspace, moves []Change, commit func() error) (err error) {
	var done []Change
	for _, step := range steps(moves) {
		if step.Before.Kind == Folder && step.After.Kind == Absent && !isEmpty(step.Path) {
			continue // It holds what is not ours to take.
		}
		if err = k.take(ctx, files, step); err != nil {
			break
		}
		done = append(done, step)
	}
	if err == nil {
		if err = commit(); err == nil {
			return nil
		}
	}
	var stuck error
	for _, step := range slices.Backward(done) {
		step.Before, step.After = step.After, step.Before
		stuck = errors.Join(stuck, k.take(context.WithoutCancel(ctx), files, step))
	}
	if stuck != nil {
		return fmt.Errorf("%s; and what was restored before that could not all be put back: %s", err.Error(), stuck.Error())
	}
	return fmt.Errorf("%w; nothing was changed", err)
}

// steps splits moves into those that remove, create or alter one thing, in an order that works.
func steps(moves []Change) []Change {
	var unlocking, removing, making, locking []Change
	for _, move := range moves {
		if move.Before.Kind == Folder && move.Before.Mode&0o700 != 0o700 {
			unlocking = append(unlocking, Change{Path: move.Path, Before: move.Before, After: unlocked(move.Before)})
			move.Before = unlocked(move.Before)
		}
		if move.After.Kind == Folder && move.After.Mode&0o700 != 0o700 {
			locking = append(locking, Change{Path: move.Path, Before: unlocked(move.After), After: move.After})
			move.After = unlocked(move.After)
		}
		if move.Before.Kind == Link || move.Before.Kind != Absent && move.Before.Kind != move.After.Kind {
			removing = append(removing, Change{Path: move.Path, Before: move.Before})
			move.Before = Version{}
		}
		if !move.Before.Same(move.After) {
			making = append(making, move)
		}
	}
	slices.Reverse(removing)
	slices.Reverse(locking)
	return slices.Concat(unlocking, removing, making, locking)
}

func unlocked(folder Version) Version {
	folder.Mode |= 0o700
	return folder
}

func isEmpty(folder string) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) == 0
}

// take makes one step, unless its path has changed since the plan was made.
func (k *Keeper) take(ctx context.Context, files *workspace.Workspace, step Change) error {
	release, err := k.claim(ctx, step.Path)
	if err != nil {
		return err
	}
	defer release()
	if step.Origin == Unsaved {
		err = files.Restore(ctx, workspace.Edit{Path: step.Path, Before: step.Before.Content, After: step.After.Content}, false)
	} else if err = write(ctx, files, step); err == nil {
		k.account(step)
	}
	if err != nil {
		return fmt.Errorf("cannot restore %s: %w", files.Display(step.Path), err)
	}
	return nil
}

func write(ctx context.Context, files *workspace.Workspace, step Change) error {
	switch now, err := read(step.Path); {
	case err != nil || now.Same(step.After):
		return err
	case !now.holdsSame(step.Before) || !direct(step.Path):
		return ErrConflict
	case step.After.Kind == Absent:
		return os.Remove(step.Path)
	case now.Kind == Absent:
		return create(ctx, files, step)
	case now.holdsSame(step.After):
		return os.Chmod(step.Path, step.After.Mode)
	}
	if step.Before.Mode&0o200 == 0 {
		if err := os.Chmod(step.Path, step.Before.Mode|0o200); err != nil {
			return err
		}
	}
	if err := files.Restore(ctx, workspace.Edit{Path: step.Path, Before: step.Before.Content, After: step.After.Content}, true); err != nil {
		return errors.Join(err, setMode(step.Path, step.Before.Mode))
	}
	return setMode(step.Path, step.After.Mode)
}

// create starts a file or a folder as a private one, since it may hold secrets.
func create(ctx context.Context, files *workspace.Workspace, step Change) (err error) {
	if err := os.MkdirAll(filepath.Dir(step.Path), 0o777); err != nil {
		return err
	}
	if step.After.Kind == Link {
		return os.Symlink(string(step.After.Content), step.Path)
	}
	if step.After.Kind == Folder {
		if err := os.Mkdir(step.Path, 0o700); err != nil {
			return err
		}
		return setMode(step.Path, step.After.Mode)
	}
	if err := wholefile.Create(step.Path, step.After.Content, 0o600); err != nil {
		return err
	}
	err = files.Restore(ctx, workspace.Edit{Path: step.Path, Before: step.After.Content, After: step.After.Content}, true) // For buffers.
	if err == nil {
		err = setMode(step.Path, step.After.Mode)
	}
	if err != nil {
		return errors.Join(err, os.Remove(step.Path))
	}
	return nil
}

// setMode leaves a mode that is right alone, since only a file's owner may set it.
func setMode(path string, mode os.FileMode) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&modeBits == mode {
		return nil
	}
	return os.Chmod(path, mode)
}
