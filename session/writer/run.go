package writer

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"unicode/utf8"

	"agentls/session/checkpoint"
	"agentls/session/workspace"
)

// run is one write under way.
type run struct {
	*Writer
	job Job
	id  string
	// undo has a function for each thing that was done, in order.
	undo []func(context.Context) error
	// back is set while those run.
	back bool
}

func (r *run) takeAll(ctx context.Context, steps []Move) error {
	for _, step := range steps {
		err := ctx.Err()
		if err != nil {
			return err
		}
		if step.Buffer != nil {
			_, err = r.show(ctx, *step.Buffer, step.After)
		} else {
			err = r.take(ctx, step)
		}
		if err != nil {
			return pathError{r.job.Files.Display(step.Path), err}
		}
	}
	return nil
}

func (r *run) takeBack(ctx context.Context) (stuck error) {
	r.back = true
	for _, undo := range slices.Backward(r.undo) {
		stuck = errors.Join(stuck, undo(ctx))
	}
	return stuck
}

func (r *run) onFailure(path string, undo func(context.Context) error) {
	if r.back {
		return
	}
	r.undo = append(r.undo, func(ctx context.Context) error {
		if err := undo(ctx); err != nil {
			return pathError{r.job.Files.Display(path), err}
		}
		return nil
	})
}

// show gives a buffer a version's text.
func (r *run) show(ctx context.Context, b workspace.Buffer, v checkpoint.Version) (workspace.Buffer, error) {
	shown, err := r.job.Files.Show(ctx, b, string(v.Content))
	if err == nil && shown.Text != b.Text {
		r.onFailure(b.Path, func(ctx context.Context) error {
			if b.Unsaved {
				return r.job.Files.Unshow(ctx, b, shown)
			}
			_ = r.job.Files.Unshow(ctx, b, shown) // The disk is what counts, and its step may have done this already.
			return nil
		})
	}
	return shown, err
}

// take makes one step on disk. Editors go first and save it themselves, or they would find the file changed under them.
func (r *run) take(ctx context.Context, step Move) error {
	if step.removesFolder() && !isEmpty(step.Path) {
		return nil // It holds files that are not part of the plan.
	}
	shown, err := r.showInSavedBuffers(ctx, step)
	if err != nil {
		return err
	}
	for _, b := range shown {
		_ = r.job.Files.SaveBuffer(ctx, b) // The write below stands in for an editor that cannot.
	}
	editorsWrote := len(shown) > 0
	if editorsWrote {
		ctx = context.WithoutCancel(ctx)
	}
	err = r.keeper.Exclusively(ctx, step.Path, func() error { return r.put(step, editorsWrote) })
	inverse := Move{Change: step.Inverse()}
	if err == nil {
		r.onFailure(step.Path, func(ctx context.Context) error { return r.take(ctx, inverse) })
	} else if editorsWrote {
		r.onFailure(step.Path, func(ctx context.Context) error {
			return r.keeper.Exclusively(ctx, step.Path, func() error { return r.put(inverse, true) })
		})
	}
	return err
}

// showInSavedBuffers returns the buffers without unsaved changes that it has changed.
// One whose editor does not answer is left to load the file by itself.
func (r *run) showInSavedBuffers(ctx context.Context, step Move) (shown []workspace.Buffer, _ error) {
	buffers := r.job.Files.Buffers(step.Path)
	changesFile := step.After.Kind == checkpoint.File && !step.Before.HoldsSame(step.After)
	if len(buffers) == 0 || !changesFile || !editable(step.Before) || !editable(step.After) {
		return nil, nil
	}
	if now, err := checkpoint.Read(step.Path); err != nil || !now.HoldsSame(step.Before) {
		return nil, err // put will report the conflict.
	}
	for i, b := range buffers {
		if b.Unsaved {
			continue
		}
		now, err := r.show(ctx, b, step.After)
		switch {
		case err == nil && now.Text != b.Text:
			shown = append(shown, now)
		case err == nil, r.back, errors.Is(err, errors.ErrUnsupported), errors.Is(err, workspace.ErrNoAnswer):
		case i == 0:
			return nil, err // It may hold typing that has not been reported yet.
		}
	}
	return shown, nil
}

func editable(v checkpoint.Version) bool { return utf8.Valid(v.Content) && workspace.IsText(v.Content) }

// put makes a step on disk, unless its path has changed since the plan was made. It needs the keeper's claim.
// After an editor's save, the file may have been reformatted, or cut short by a full disk.
func (r *run) put(step Move, editorsWrote bool) error {
	now, err := checkpoint.Read(step.Path)
	switch {
	case err != nil:
		return err
	case step.After.Kind != checkpoint.Absent && !checkpoint.Direct(step.Path):
		return ErrConflict
	case now.HoldsSame(step.Before), now.HoldsSame(step.After):
	case !editorsWrote || now.Kind != checkpoint.File:
		return ErrConflict
	case !r.back && !workspace.SameText(string(now.Content), string(step.After.Content)):
		saved := Batch{ID: rand.Text(), SessionID: r.job.SessionID, Cause: r.job.Cause, Files: []File{{step.Path, now}}}
		if err := r.store.Keep(saved); err != nil {
			return err
		}
	}
	if err := replace(step, now, r.back); err != nil {
		return err
	}
	if step.Fresh {
		step.After.Mode = modeOf(step.Path)
	}
	r.job.Files.Wrote(step.Path, step.After.Content)
	r.keeper.Account(step.Change)
	return nil
}
