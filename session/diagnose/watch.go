package diagnose

import (
	"maps"
	"slices"
	"time"
)

// watch is the edits whose errors the model has not been told in full. Whoever takes it from the memory owns it.
type watch struct {
	Baseline
	edits  int
	edited []string
	// unseen are those of the edited files that have had no check since.
	unseen []string
	// words are the names that the edits have touched.
	words   words
	written map[line]bool
	// look is the latest check in the background. It is nil while the latest edit has had no check.
	look  *look
	looks int
	// since is when the first check of the latest edit began.
	since time.Time
	// overdue tells that the end of a turn has waited for it in vain.
	overdue bool
}

func (m *Memory) take() (w *watch) {
	m.state.With(func(m *memory) { w, m.watch = m.watch, nil })
	return w
}

// put joins a watch with the one that is kept. Of a file that both have, the kept baseline counts.
func (m *Memory) put(w *watch) {
	m.state.With(func(m *memory) {
		if kept := m.watch; kept != nil {
			w.absorb(kept)
		}
		m.watch = w
	})
}

func (w *watch) absorb(older *watch) {
	for path, f := range older.files {
		if newer := w.files[path]; f.sure || f.asked || newer == nil {
			f.asked = f.asked || w.asks(path)
			w.files[path] = f
		}
	}
	w.edits += older.edits
	w.edited = slices.Compact(slices.Sorted(slices.Values(append(w.edited, older.edited...))))
	w.unseen = append(w.unseen, older.unseen...)
	w.unchecked = max(w.unchecked, older.unchecked)
	w.unsearched, w.wide = slices.Concat(w.unsearched, older.unsearched), slices.Concat(w.wide, older.wide)
	maps.Copy(w.whole, older.whole)
	maps.Copy(w.written, older.written)
	maps.Copy(w.words, older.words)
	for _, l := range []*look{w.look, older.look} {
		if l != nil {
			l.stop()
		}
	}
	w.look, w.looks = nil, 0
}

// asked returns the files that the servers are to look at.
func (w *watch) asked() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.files)), func(path string) bool { return !w.asks(path) })
}

// Adopt takes over what a subagent that has ended was not told.
func (c *Checker) Adopt(theirs *Memory) {
	if w := theirs.take(); w != nil {
		c.pursue(w)
	}
}
