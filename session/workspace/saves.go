package workspace

import (
	"bytes"
	"os"
	"time"
	"unicode/utf8"
)

// Saves is told of each file that an editor saves. It must not wait for an editor.
type Saves interface {
	// Saved has the file that the editor started from, or nil for a new one, and when the disk had that.
	Saved(path string, before []byte, seen time.Time, after []byte)
	// SavedUnseen is for a file that the editor has not opened with the server.
	SavedUnseen(path string)
}

// ReportSaves must be called before any editor connects.
func (h *Hub) ReportSaves(to Saves) { h.saves = to }

// SavedUnopened records that an editor saved a file whose text it does not share.
func (h *Hub) SavedUnopened(path string) {
	h.touched()
	if h.saves != nil {
		h.saves.SavedUnseen(RealPath(path))
	}
}

// load is a change that made a buffer equal to a newer file. Editors report typing
// with a delay, so it may also be typing that was saved before it was reported.
type load struct {
	replaced base
	modified time.Time
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// Saved records that an editor saved a document. Neovim also says so after writing a copy elsewhere,
// so the disk is compared with the buffer, unless the file's encoding rules that out.
func (h *Hub) Saved(editor Editor, doc Document) {
	doc.Path = RealPath(doc.Path)
	disk, err := readDisk(doc.Path)
	if err != nil {
		return
	}
	before, saved := h.markSaved(editor, doc, disk)
	unchanged := before.content != nil && !before.seen.IsZero() && bytes.Equal(before.content, disk)
	if saved && !unchanged && h.saves != nil {
		h.saves.Saved(doc.Path, before.content, before.seen, disk)
	}
}

// markSaved returns the file that the saved text started from.
func (h *Hub) markSaved(editor Editor, doc Document, disk []byte) (before base, saved bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.find(editor, doc)
	if b == nil || utf8.Valid(disk) && !SameText(b.Text, string(disk)) {
		return base{}, false
	}
	before = b.base
	// If nothing was written since the last change looked like a load, that change was this save.
	if b.lastLoad != nil && b.lastLoad.modified.Equal(modified(doc.Path)) {
		before = b.lastLoad.replaced
	}
	b.markSaved(disk)
	return before, true
}
