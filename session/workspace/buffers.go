package workspace

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Editor is a connected editor. A method that it lacks returns errors.ErrUnsupported.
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

// buffer is a document in one editor. The hub's lock guards it.
type buffer struct {
	Document
	editor Editor
	// unsaved tells that the text differed from the disk's when it last changed. A
	// buffer that merely has not yet loaded a newer file holds nothing to protect.
	unsaved bool
	// base is the digest of the file that the unsaved changes started from.
	base      [sha256.Size]byte
	changedAt int64
}

// Sync records a document that an editor opened or changed.
func (h *Hub) Sync(editor Editor, doc Document) {
	doc.Path = RealPath(doc.Path)
	disk, _ := readDisk(doc.Path) // What cannot be read holds none of the text.
	unsaved := !loadedFrom(doc.Text, disk)

	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.find(editor, doc)
	changed := b != nil || unsaved
	rebased := b == nil || !unsaved || loadedFrom(b.Text, disk)
	if b == nil {
		b = &buffer{editor: editor}
		h.buffers[doc.Path] = append(h.buffers[doc.Path], b)
	}
	if rebased {
		b.base = sha256.Sum256(disk)
	}
	b.Document, b.unsaved = doc, unsaved
	if changed {
		h.clock++
		b.changedAt = h.clock
	}
	h.announce()
}

// Saved records that an editor saved a document. Neovim also says so after writing a copy
// elsewhere, so its word counts only for a file whose encoding rules out a comparison.
func (h *Hub) Saved(editor Editor, doc Document) {
	doc.Path = RealPath(doc.Path)
	disk, _ := readDisk(doc.Path)
	h.mu.Lock()
	defer h.mu.Unlock()
	if b := h.find(editor, doc); b != nil && (loadedFrom(b.Text, disk) || !utf8.Valid(disk)) {
		b.unsaved, b.base = false, sha256.Sum256(disk)
	}
}

// Closed forgets a document of an editor, or all of them for an empty uri.
func (h *Hub) Closed(editor Editor, uri string) {
	h.mu.Lock()
	defer h.mu.Unlock()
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

// view is a file at one moment.
type view struct {
	content []byte
	// buffers are copies, with the one that counts first.
	buffers []buffer
}

func (v view) unsaved() bool { return len(v.buffers) > 0 && v.buffers[0].unsaved }

func (w *Workspace) view(path string) (view, error) {
	disk, err := readDisk(path)
	v := view{content: disk}

	w.hub.mu.Lock()
	for _, b := range w.hub.buffers[path] {
		b.unsaved = b.unsaved && !loadedFrom(b.Text, disk)
		v.buffers = append(v.buffers, *b)
	}
	w.hub.mu.Unlock()

	slices.SortStableFunc(v.buffers, func(a, b buffer) int {
		switch w.prompter {
		case a.editor:
			return -1
		case b.editor:
			return 1
		}
		return int(b.changedAt - a.changedAt)
	})
	if v.unsaved() {
		v.content, err = []byte(v.buffers[0].Text), nil
	}
	return v, err
}

// Unsaved reports whether a file is read from a buffer that differs from the disk.
func (w *Workspace) Unsaved(abs string) bool {
	w.hub.mu.Lock()
	open := len(w.hub.buffers[abs]) > 0
	w.hub.mu.Unlock()
	if !open {
		return false // A search asks this of each file, which must not read it.
	}
	view, _ := w.view(abs)
	return view.unsaved()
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

// sameText ignores what editors hide or add on loading a file.
func sameText(a, b string) bool {
	return strings.TrimSuffix(Plain(a), "\n") == strings.TrimSuffix(Plain(b), "\n")
}

// loadedFrom reports whether text is what an editor makes of a file. They take one that is not UTF-8 for Latin-1.
func loadedFrom(text string, disk []byte) bool {
	if same := sameText(text, string(disk)); same || utf8.Valid(disk) {
		return same
	}
	latin1, _ := charmap.ISO8859_1.NewDecoder().Bytes(disk) // Every byte is a character.
	return sameText(text, string(latin1))
}
