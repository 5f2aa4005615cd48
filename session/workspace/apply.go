package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"time"
	"unicode/utf8"
)

// echoWait is how long an editor gets to report a change that it has accepted.
const echoWait = time.Second

// Applied is an edit as it was really made.
type Applied struct {
	Edit
	// Merged tells that the file had changed elsewhere, and holds both changes.
	Merged bool
	// Unsaved tells that the edit is in a buffer with unsaved changes, and not on disk.
	Unsaved bool
	// NewErrors are those that the editor reports now and did not before.
	NewErrors []Diagnostic
}

// Apply makes an edit wholly or not at all. What changed in the file since the
// edit was made is kept, and if that touches the same lines, the edit fails.
func (w *Workspace) Apply(ctx context.Context, e Edit) (Applied, error) {
	unlock, err := w.hub.lock(ctx, e.Path)
	if err != nil {
		return Applied{}, err
	}
	defer unlock()
	newErrors := w.watchErrors(ctx, e.Path)
	applied, err := w.apply(ctx, e)
	if err != nil {
		return Applied{}, w.explain("change", e.Path, err)
	}
	if applied.Created {
		w.hub.forgetNames()
	}
	applied.NewErrors = newErrors()
	return applied, nil
}

func (w *Workspace) apply(ctx context.Context, e Edit) (Applied, error) {
	if RealPath(e.Path) != e.Path {
		return Applied{}, errors.New("its path now leads elsewhere; nothing was written")
	}
	if len(e.After) > MaxFileSize {
		return Applied{}, ErrTooLarge
	}
	view, err := w.view(e.Path)
	applied, err := e.onto(view.content, err)
	if err != nil {
		return Applied{}, err
	}
	if applied.Unsaved = view.unsaved(); applied.Unsaved {
		return applied, w.hub.show(ctx, view.buffers[0], string(applied.After))
	}
	return applied, w.hub.store(ctx, applied.Edit, view.buffers)
}

// onto returns the edit as it fits the outcome of reading its file now.
func (e Edit) onto(current []byte, readErr error) (Applied, error) {
	missing := errors.Is(readErr, fs.ErrNotExist)
	switch {
	case missing && e.Created:
		return Applied{Edit: e}, nil
	case missing:
		return Applied{}, errors.New("it was deleted in the meantime; nothing was written")
	case readErr != nil:
		return Applied{}, readErr
	case e.Created && len(current) > 0:
		return Applied{}, errors.New("it was created in the meantime; nothing was written, so read it first")
	case bytes.Equal(current, e.Before):
		return Applied{Edit: e}, nil
	}
	merged, err := merge(string(e.Before), string(e.After), string(current))
	return Applied{Edit: Edit{Path: e.Path, Before: current, After: []byte(merged)}, Merged: true}, err
}

// store puts an edit on disk and into the buffers that have no unsaved changes.
// Editors go first and save it themselves, or they would find the file changed under them.
func (h *Hub) store(ctx context.Context, e Edit, buffers []buffer) error {
	if err := checkWritable(e.Path); err != nil {
		return err
	}
	for i, b := range buffers {
		if b.unsaved || !utf8.Valid(e.After) {
			continue
		}
		err := h.show(ctx, b, string(e.After))
		if err == nil {
			h.saveShown(ctx, b, string(e.After))
		} else if i == 0 && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	if err := writeDisk(e.Path, e.After); err != nil {
		return err
	}
	h.markSaved(e)
	return nil
}

// saveShown has an editor save a buffer that holds this text and nothing that was typed since.
func (h *Hub) saveShown(ctx context.Context, old buffer, text string) {
	h.mu.Lock()
	var doc Document
	if b := h.find(old.editor, old.Document); b != nil && sameText(b.Text, text) {
		doc = b.Document
	}
	h.mu.Unlock()
	if doc.URI != "" {
		_ = old.editor.Save(ctx, doc) // The caller's write stands in for an editor that cannot.
	}
}

func (h *Hub) markSaved(e Edit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range h.buffers[e.Path] {
		b.unsaved = b.unsaved && !sameText(b.Text, string(e.After))
	}
}

// show gives a buffer this text, and returns once the hub knows that it has it.
func (h *Hub) show(ctx context.Context, b buffer, text string) error {
	text = conform(text, b.Text)
	if text == b.Text {
		return nil
	}
	if err := b.editor.Change(ctx, b.Document, minimalChanges(b.Text, text)); err != nil {
		return fmt.Errorf("the editor did not take the edit: %w", err)
	}
	timeout := time.NewTimer(echoWait)
	defer timeout.Stop()
	for late := false; ; {
		next, err := h.echoed(b, text, late)
		if next == nil {
			return err
		}
		select {
		case <-next:
		case <-timeout.C:
			late = true
		}
	}
}

// echoed returns a channel to wait on while the editor has yet to report the text.
func (h *Hub) echoed(old buffer, text string, late bool) (<-chan struct{}, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.find(old.editor, old.Document)
	switch {
	case b == nil || sameText(b.Text, text):
		return nil, nil
	case !late:
		return h.synced, nil
	case b.Version == old.Version: // An editor that is slow to report is taken at its word.
		b.Text = text
		return nil, nil
	}
	return nil, errors.New("the person typed in it just then; read it again to see whether the edit is there")
}

// Save asks the editor whose buffer counts to save a file.
func (w *Workspace) Save(ctx context.Context, abs string) error {
	view, _ := w.view(abs)
	if !view.unsaved() {
		return nil
	}
	return w.explain("save", abs, view.buffers[0].save(ctx))
}

func (b buffer) save(ctx context.Context) error {
	disk, readErr := readDisk(b.Path) // A new file has nothing to keep.
	if readErr == nil && sha256.Sum256(disk) != b.base {
		return errors.New("it also changed on disk, and saving would lose that; settle it in the editor")
	}
	if err := checkWritable(b.Path); err != nil {
		return err
	}
	switch err := b.editor.Save(ctx, b.Document); {
	case !errors.Is(err, errors.ErrUnsupported):
		return err
	case !utf8.Valid(disk):
		return errors.New("it is not in UTF-8, so save it in the editor")
	}
	return writeDisk(b.Path, []byte(Conform(b.Text, string(disk))))
}

// lock makes edits of one file take turns, whichever sessions they come from.
func (h *Hub) lock(ctx context.Context, path string) (unlock func(), err error) {
	for ctx.Err() == nil {
		h.mu.Lock()
		done, taken := h.editing[path]
		if !taken {
			done = make(chan struct{})
			h.editing[path] = done
		}
		h.mu.Unlock()
		if !taken {
			return func() {
				h.mu.Lock()
				defer h.mu.Unlock()
				delete(h.editing, path)
				close(done)
			}, nil
		}
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// Restore is Apply for an edit that takes others back, so it waits for no diagnostics.
// With onDisk it passes by a buffer that has unsaved changes.
func (w *Workspace) Restore(ctx context.Context, e Edit, onDisk bool) error {
	unlock, err := w.hub.lock(ctx, e.Path)
	if err != nil {
		return err
	}
	defer unlock()
	w.hub.forgetNames()
	if onDisk && w.Unsaved(e.Path) {
		return writeDisk(e.Path, e.After)
	}
	_, err = w.apply(ctx, e)
	return err
}
