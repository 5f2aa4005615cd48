package workspace

import (
	"bytes"
	"context"
	"os"
	"slices"
	"time"
	"unicode/utf8"
)

// Editor is a connected editor. A method that it lacks returns errors.ErrUnsupported.
// A request waits for its answer until ctx ends or the editor has gone.
type Editor interface {
	// Change changes a document as one undo step, unless it has left that version.
	Change(ctx context.Context, doc Document, changes []Change) error
	// Save saves a document, unless it has left that version.
	Save(ctx context.Context, doc Document) error
	// Diagnostics returns what language servers report on a document, or on all
	// for the zero Document. It waits up to wait for the report to change.
	Diagnostics(ctx context.Context, doc Document, wait time.Duration) ([]Diagnostic, error)
}

// Document is the text of an open file.
type Document struct {
	// Path is absolute. URI is the editor's own name for it.
	Path, URI string
	Text      string
	Version   int32
}

// Buffer is a document in one editor, at one moment.
type Buffer struct {
	Document
	// Unsaved tells that the text differed from the disk's when it last changed. A
	// buffer that merely has not yet loaded a newer file holds nothing to protect.
	Unsaved bool
	// Behind tells that the file has changed on disk since the buffer was loaded or saved.
	Behind bool

	editor Editor
}

// buffer is what the hub keeps of one. The hub's lock guards it.
type buffer struct {
	Buffer
	// base is the file that the text started from, or nil for a new one. baseText is the text at that time.
	base      []byte
	baseText  string
	changedAt int64
	// lastLoad is set while the latest change looks like the loading of a newer file.
	lastLoad *load
	// missed is what agentls last wrote to the disk without the editor.
	missed []byte
}

// load is a change that made a buffer equal to a newer file. Editors report typing
// with a delay, so it may also be typing that was saved before it was reported.
type load struct {
	replaced []byte
	modified time.Time
}

// OnSave has the hub report each file that an editor saves. Before is nil for a new file.
// It must be called before any editor connects, and report must not wait for one.
func (h *Hub) OnSave(report func(path string, before, after []byte)) { h.reportSave = report }

// Sync records a document that an editor opened or changed.
func (h *Hub) Sync(editor Editor, doc Document) {
	doc.Path = RealPath(doc.Path)
	disk, _ := readDisk(doc.Path) // What cannot be read holds none of the text.

	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.silent, editor)
	b := h.find(editor, doc)
	opened := b == nil
	if opened {
		b = &buffer{Buffer: Buffer{editor: editor}}
		h.buffers[doc.Path] = append(h.buffers[doc.Path], b)
	}
	b.Unsaved, b.lastLoad = !b.matches(doc.Text, disk), nil
	if !opened && !b.Unsaved && !bytes.Equal(b.base, disk) {
		b.lastLoad = &load{replaced: b.base, modified: modified(doc.Path)}
	}
	if opened || !b.Unsaved {
		b.base, b.baseText = disk, doc.Text
	} else if SameText(b.Text, string(disk)) {
		b.base, b.baseText = disk, b.Text
	}
	b.Document = doc
	if !opened || b.Unsaved {
		h.clock++
		b.changedAt = h.clock
	}
	h.announce()
}

// matches reports whether text is what the editor makes of a file. Only the editor
// knows the encoding of one that is not UTF-8, so that is compared with what it first showed.
func (b *buffer) matches(text string, disk []byte) bool {
	switch {
	case utf8.Valid(disk):
		return SameText(text, string(disk))
	case bytes.Equal(b.base, disk):
		return SameText(text, b.baseText)
	}
	return !IsText(disk) || sameASCIILines(text, string(disk))
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// Saved records that an editor saved a document. Neovim also says so after writing a copy
// elsewhere, so its word counts only for a file whose encoding rules out a comparison.
func (h *Hub) Saved(editor Editor, doc Document) {
	doc.Path = RealPath(doc.Path)
	disk, err := readDisk(doc.Path)
	if err != nil {
		return
	}
	before, saved := h.markSaved(editor, doc, disk)
	if saved && (before == nil || !bytes.Equal(before, disk)) {
		h.reportSave(doc.Path, before, disk)
	}
}

// markSaved returns the file that the save replaced.
func (h *Hub) markSaved(editor Editor, doc Document, disk []byte) (before []byte, saved bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.find(editor, doc)
	if b == nil || utf8.Valid(disk) && !SameText(b.Text, string(disk)) {
		return nil, false
	}
	before = b.base
	if b.lastLoad != nil && b.lastLoad.modified.Equal(modified(doc.Path)) { // Nothing was written since, so that was this save.
		before = b.lastLoad.replaced
	}
	b.Unsaved, b.base, b.baseText, b.lastLoad = false, disk, b.Text, nil
	return before, true
}

// Wrote records that agentls has put this content on disk, or with nil removed the file.
func (w *Workspace) Wrote(path string, content []byte) {
	h := w.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range h.buffers[path] {
		b.lastLoad, b.missed = nil, content
		if content != nil && SameText(b.Text, string(content)) {
			b.Unsaved, b.base, b.baseText, b.missed = false, content, b.Text, nil
		}
	}
}

// Closed forgets a document of an editor, or all of them for an empty uri.
func (h *Hub) Closed(editor Editor, uri string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.silent, editor)
	for path, buffers := range h.buffers {
		h.buffers[path] = slices.DeleteFunc(buffers, func(b *buffer) bool {
			return b.editor == editor && (uri == "" || b.URI == uri)
		})
		if len(h.buffers[path]) == 0 {
			delete(h.buffers, path)
		}
	}
	h.announce()
}

func (h *Hub) find(editor Editor, doc Document) *buffer {
	for _, b := range h.buffers[doc.Path] {
		if b.editor == editor && b.URI == doc.URI {
			return b
		}
	}
	return nil
}

func (h *Hub) announce() {
	close(h.synced)
	h.synced = make(chan struct{})
}

// openPaths returns the files under dir that editors have open, in order.
func (h *Hub) openPaths(dir string) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	var paths []string
	for path := range h.buffers {
		if _, ok := Within(dir, path); ok {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
