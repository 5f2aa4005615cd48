package workspace

import (
	"bytes"
	"context"
	"slices"
	"strings"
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
	// Ping returns once the editor has answered a request that shows nothing and waits for nothing.
	Ping(ctx context.Context) error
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
	// Unsaved tells that the text differed from the disk's when it last changed. It is false for a
	// buffer that has merely not yet loaded a newer file, since that holds no work to protect.
	Unsaved bool
	// Behind tells that the file has changed on disk since the buffer was loaded or saved.
	Behind bool

	editor Editor
}

// buffer is what the hub keeps of one. The hub's lock guards it.
type buffer struct {
	Buffer
	base      base
	changedAt int64
	// lastLoad is set while the latest change looks like the loading of a newer file.
	lastLoad *load
	// missed is what agentls last wrote to the disk without the editor.
	missed []byte
}

// base is the file that a buffer's text started from.
type base struct {
	// content is nil for a new file.
	content []byte
	// text is the buffer's at that time.
	text string
	// seen is when the disk was known to have it, or zero if the buffer may have missed another version.
	seen time.Time
}

// Follow records what an editor's plugin can do. Closed ends that.
func (h *Hub) Follow(editor Editor, plugin Plugin) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.followers[editor] = plugin
}

// FilesChanged lets completion and editors see what a write has done.
func (w *Workspace) FilesChanged() {
	defer w.hub.touched()
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	clear(w.hub.indexes)
	for _, plugin := range w.hub.followers {
		plugin.FilesChanged()
	}
}

// Sync records a document that an editor opened or changed.
func (h *Hub) Sync(editor Editor, doc Document) {
	doc.Path = RealPath(doc.Path)
	disk, _ := rereadDisk(doc.Path, h.baseContent(editor, doc)) // What cannot be read holds none of the text.
	defer h.touched()

	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.silent, editor)
	b := h.find(editor, doc)
	opened := b == nil
	if opened {
		b = &buffer{Buffer: Buffer{editor: editor}}
		h.buffers[doc.Path] = append(h.buffers[doc.Path], b)
	}
	wasUnsaved := b.Unsaved
	b.Unsaved = !b.matches(doc.Text, disk)
	b.lastLoad = nil
	if !opened && !b.Unsaved && (wasUnsaved || !bytes.Equal(b.base.content, disk)) {
		b.lastLoad = &load{replaced: b.base, modified: modified(doc.Path)}
	}
	switch {
	case !b.Unsaved:
		b.base = base{disk, doc.Text, time.Now()}
	case opened: // The editor may have typed and saved since, so the disk need not be what it started from.
		b.base = base{content: disk, text: doc.Text}
	case shows(b.Text, disk):
		b.base = base{disk, b.Text, time.Now()}
	}
	b.Document = doc
	if !opened || b.Unsaved {
		h.clock++
		b.changedAt = h.clock
	}
	h.announce()
}

// baseContent returns the file that a document's text started from, or nil.
func (h *Hub) baseContent(editor Editor, doc Document) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	if b := h.find(editor, doc); b != nil {
		return b.base.content
	}
	return nil
}

// matches reports whether text is what the editor makes of a file. Only the editor
// knows the encoding of one that is not UTF-8, so that is compared with what it first showed.
func (b *buffer) matches(text string, disk []byte) bool {
	switch {
	case utf8.Valid(disk):
		return shows(text, disk)
	case bytes.Equal(b.base.content, disk):
		return SameText(text, b.base.text)
	}
	return !IsText(disk) || sameASCIILines(text, string(disk))
}

// shows is SameText for each key in a large file. Most keys change the text's size, which is quick to count.
func shows(text string, disk []byte) bool {
	inText := len(strings.TrimPrefix(text, byteOrderMark)) - strings.Count(text, "\r") - strings.Count(text, "\n")
	onDisk := len(bytes.TrimPrefix(disk, []byte(byteOrderMark))) -
		bytes.Count(disk, []byte("\r")) - bytes.Count(disk, []byte("\n"))
	return inText == onDisk && SameText(text, string(disk))
}

// Wrote records that agentls has put this content on disk, or with nil removed the file.
func (w *Workspace) Wrote(path string, content []byte) {
	h := w.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range h.buffers[path] {
		b.lastLoad = nil
		if content != nil && SameText(b.Text, string(content)) {
			b.markSaved(content)
			b.missed = nil
		} else {
			b.missed = content
			b.base.seen = time.Time{}
		}
	}
}

// markSaved records that the disk has the buffer's text, as this content.
func (b *buffer) markSaved(content []byte) {
	b.Unsaved = false
	b.base = base{content, b.Text, time.Now()}
	b.lastLoad = nil
}

// Closed forgets a document of an editor, or all of them for an empty uri.
func (h *Hub) Closed(editor Editor, uri string) {
	defer h.touched() // What was not saved is gone.
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.silent, editor)
	if uri == "" {
		delete(h.followers, editor)
	}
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
		if Holds(dir, path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
