package writer

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"

	"agentls/internal/base/wholefile"
	"agentls/session/checkpoint"
	"agentls/session/workspace"
)

// Resumed tells what became of the files that a kill left between two states.
type Resumed struct {
	// Restored are as they were before the write. Left have changed since, or cannot be written.
	Restored, Left []string
}

// Resume takes back the writes of a session that a kill cut short. No other process may have the session open.
func (w *Writer) Resume(sessionID string, files *workspace.Workspace) (resumed Resumed, _ error) {
	writes, err := w.store.Unfinished(sessionID)
	if err != nil {
		return resumed, err
	}
	for id, steps := range writes {
		r := &run{Writer: w, job: Job{SessionID: sessionID, Files: files}, back: true}
		if err := r.resume(steps, &resumed); err != nil {
			return resumed, err
		}
		if err := w.store.EndWrite(id); err != nil {
			return resumed, err
		}
	}
	slices.Sort(resumed.Restored)
	slices.Sort(resumed.Left)
	return Resumed{Restored: slices.Compact(resumed.Restored), Left: slices.Compact(resumed.Left)}, nil
}

func (r *run) resume(steps []checkpoint.Change, resumed *Resumed) error {
	taken := Batch{ID: rand.Text(), SessionID: r.job.SessionID, Cause: "taken back after a crash"}
	original := map[string]checkpoint.Version{}
	folders := map[string]bool{}
	for _, step := range steps {
		if _, seen := original[step.Path]; !seen {
			original[step.Path] = step.Before
		}
		folders[filepath.Dir(step.Path)] = true
		now, err := checkpoint.Read(step.Path)
		if err == nil && now.Digest != "" && now.HoldsSame(step.After) && !now.HoldsSame(step.Before) {
			taken.Files = append(taken.Files, File{step.Path, now})
		}
	}
	if err := r.store.Keep(taken); err != nil {
		return err
	}
	for folder := range folders {
		wholefile.Sweep(folder)
	}
	for _, step := range slices.Backward(steps) {
		if r.reverse(step) == nil && step.ConcernsFile() {
			resumed.Restored = append(resumed.Restored, r.job.Files.Display(step.Path))
		}
	}
	for path, was := range original {
		if now, _ := checkpoint.Read(path); !now.HoldsSame(was) && (now.Digest != "" || was.Digest != "") {
			resumed.Left = append(resumed.Left, r.job.Files.Display(path))
		}
	}
	return nil
}

var errNotTaken = errors.New("the step was not taken, or the path has changed since")

// reverse takes a step back if its path is as the step left it.
func (r *run) reverse(step checkpoint.Change) error {
	return r.keeper.Exclusively(context.Background(), step.Path, func() error {
		now, err := checkpoint.Read(step.Path)
		if err != nil || !now.HoldsSame(step.After) || now.Same(step.Before) {
			return errors.Join(err, errNotTaken)
		}
		back := step.Inverse()
		back.Before = now
		if now.HoldsSame(back.After) {
			back.After.Content = now.Content
		}
		if back.After, err = Loaded(r.store.Content, back.After); err != nil {
			return err
		}
		return r.put(Move{Change: back}, false)
	})
}
