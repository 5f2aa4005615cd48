package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"
)

// view is a file at one moment.
type view struct {
	content, disk []byte
	// buffers are in the order that Buffers describes.
	buffers []Buffer
}

func (v view) unsaved() bool { return len(v.buffers) > 0 && v.buffers[0].Unsaved }

func (w *Workspace) view(path string) (view, error) {
	disk, err := readDisk(path)
	v := view{content: disk, disk: disk}

	w.hub.mu.Lock()
	open := slices.Clone(w.hub.buffers[path])
	slices.SortStableFunc(open, func(a, b *buffer) int {
		switch w.prompter {
		case a.editor:
			return -1
		case b.editor:
			return 1
		}
		return cmp.Compare(b.changedAt, a.changedAt)
	})
	for _, b := range open {
		b.Unsaved = b.Unsaved && !SameText(b.Text, string(disk))
		b.Behind = !bytes.Equal(b.base.content, disk)
		v.buffers = append(v.buffers, b.Buffer)
	}
	w.hub.mu.Unlock()

	if v.unsaved() {
		v.content, err = []byte(v.buffers[0].Text), nil
	}
	return v, err
}

// Buffers returns a file's buffers. Agents read the first: that of the prompt's editor, or else the last to change.
func (w *Workspace) Buffers(abs string) []Buffer {
	w.hub.mu.Lock()
	open := len(w.hub.buffers[abs]) > 0
	w.hub.mu.Unlock()
	if !open {
		return nil // A search calls this for each file, so it must not read the disk.
	}
	view, _ := w.view(abs)
	return view.buffers
}

// Unsaved reports whether a file is read from a buffer that differs from the disk.
func (w *Workspace) Unsaved(abs string) bool { return view{buffers: w.Buffers(abs)}.unsaved() }

// UnsavedPaths returns the folder's files that are, in order.
func (w *Workspace) UnsavedPaths() []string {
	return slices.DeleteFunc(w.hub.openPaths(w.root), func(path string) bool { return !w.Unsaved(path) })
}

// Applied is an edit as it fits its file now.
type Applied struct {
	Edit
	// Merged tells that the file had changed elsewhere, and holds both changes.
	Merged bool
	// Unsaved tells that the edit is in a buffer with unsaved changes, and not on disk.
	Unsaved bool
}

// Fit returns what an edit would make of its file now, and the buffer that it goes into if that is unsaved.
// What changed in the file since the edit was made is kept, and if that touches the same lines, it fails.
func (w *Workspace) Fit(e Edit) (Applied, *Buffer, error) {
	if RealPath(e.Path) != e.Path {
		return Applied{}, nil, errors.New("its path now leads elsewhere; nothing was written")
	}
	if len(e.After) > MaxFileSize {
		return Applied{}, nil, ErrTooLarge
	}
	view, err := w.view(e.Path)
	applied, err := e.onto(view.content, err)
	switch {
	case err != nil:
		return Applied{}, nil, err
	case !view.unsaved():
		return applied, nil, checkWritable(e.Path)
	case e.Deleted:
		return Applied{}, nil, errors.New("it has unsaved changes in the user's editor; nothing was written")
	case !utf8.Valid(view.disk) && addsNonASCII(applied.Edit):
		return Applied{}, nil, errNotUTF8
	}
	applied.Unsaved = true
	return applied, &view.buffers[0], nil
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
	case e.Deleted:
		return Applied{}, errors.New("it has changed in the meantime; nothing was written, so read it first")
	}
	merged, err := merge(string(e.Before), string(e.After), string(current))
	return Applied{Edit: Edit{Path: e.Path, Before: current, After: []byte(merged)}, Merged: true}, err
}

// MergeText is Merge for texts whose line endings and byte order marks may differ. Those of theirs stay.
func MergeText(base, ours, theirs []byte) ([]byte, bool) {
	if !IsText(base) || !IsText(ours) || !IsText(theirs) {
		return nil, false
	}
	merged, err := merge(string(base), string(ours), string(theirs))
	return []byte(merged), err == nil
}

// SameText ignores what editors hide or add on loading a file.
func SameText(a, b string) bool {
	return strings.TrimSuffix(Plain(a), "\n") == strings.TrimSuffix(Plain(b), "\n")
}

// sameASCIILines compares the lines that read the same in any encoding, and takes the others on trust.
func sameASCIILines(a, b string) bool {
	lines := func(text string) []string { return strings.Split(strings.TrimSuffix(Plain(text), "\n"), "\n") }
	return slices.EqualFunc(lines(a), lines(b), func(a, b string) bool { return a == b || !isASCII(a) && !isASCII(b) })
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// addsNonASCII reports whether an edit brings characters outside ASCII that the text lacked.
func addsNonASCII(e Edit) bool {
	had := countNonASCII(e.Before)
	for r := range countNonASCII(e.After) {
		if had[r] == 0 {
			return true
		}
	}
	return false
}
