package diagnose

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"agentls/session/language"
)

const (
	// maxLooks bounds the checks in the background for one watch, since a server may crash each time.
	maxLooks = 5
	// confirmWait is for asking whether errors that came late still hold.
	confirmWait = 500 * time.Millisecond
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

// look is a check in the background.
type look struct {
	// texts identifies what the files held at its start.
	texts  uint64
	stop   context.CancelFunc
	done   chan struct{}
	report language.Report
	// far are the Go files that the wide edits can break.
	far map[string]bool
}

func (l *look) runs() bool {
	if l == nil {
		return false
	}
	select {
	case <-l.done:
		return false
	default:
		return true
	}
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

// Hold tells whether another edit follows at once. Collect leaves the check to the last of them, since the errors
// of a change that is half made would only mislead.
func (c *Checker) Hold(editFollows bool) { c.held.Store(editFollows) }

// Collect returns what the model has yet to hear of its edits. It waits for the check of a new edit, within what is
// left of that edit's time, and not for one in the background.
func (c *Checker) Collect(ctx context.Context) News {
	if c.held.Load() {
		return News{}
	}
	w := c.Memory.take()
	switch {
	case w == nil:
		return News{}
	case w.look == nil:
		return c.check(ctx, w)
	case w.look.runs():
		c.Memory.put(w)
		return News{}
	case w.look.texts != c.texts(w):
		c.pursue(w)
		return News{}
	}
	return c.conclude(ctx, w)
}

// conclude returns the outcome of a check in the background, and goes on with what that has left unchecked.
func (c *Checker) conclude(ctx context.Context, w *watch) News {
	report, partial := w.look.report, w.look.report.Partial
	if news := c.compare(w, report); len(news.Errors) > 0 { // A command may have mended them, as by an install.
		paths := w.asked()
		for _, f := range news.found {
			if w.look.far[f.Path] && !slices.Contains(paths, f.Path) {
				paths = append(paths, f.Path)
			}
		}
		if now := c.ask(ctx, confirmWait, paths); now.Partial == "" {
			report = now
		}
	}
	news := c.compare(w, report)
	news.Late = true
	if partial == "" {
		news.skipped = c.skipped(w, report)
		return news
	}
	news.unrelated = 0 // The last look counts them.
	w.told(news.found)
	if c.pursue(w); w.looks > maxLooks {
		news.abandoned = tidy(c.Masker(), partial)
	}
	return news
}

// check is the first look after an edit. It waits only for the servers of that edit's languages.
func (c *Checker) check(ctx context.Context, w *watch) News {
	w.since = time.Now()
	if len(w.unsearched) > 0 {
		dependents := c.dependentsOf(ctx, &w.Baseline, w.unsearched)
		w.note(c.Files, slices.DeleteFunc(dependents, w.asks), language.Report{})
		w.unsearched = nil
	}
	latest, all := w.unseen, w.asked()
	w.unseen = nil
	paths := ofFamilies(all, latest)
	report := c.ask(ctx, w.left-time.Since(w.since), paths)
	if ctx.Err() != nil {
		c.pursue(w)
		return News{}
	}
	c.Memory.timed(latest, report.Partial == "")
	news := c.compare(w, report)
	if len(report.Checked) > 0 {
		news.unchecked = w.unchecked
	}
	if report.Partial != "" || len(w.wide) > 0 && slices.ContainsFunc(report.Checked, isGo) {
		news.Partial = tidy(c.Masker(), cmp.Or(report.Partial, "more packages may use what you changed"))
	} else {
		news.skipped = c.skipped(w, report)
	}
	if news.Partial != "" || len(paths) < len(all) {
		w.told(news.found)
		c.pursue(w)
	}
	return news
}

// ofFamilies returns the paths that are of the family of one of the others.
func ofFamilies(paths, others []string) []string {
	wanted := map[string]bool{}
	for _, other := range others {
		wanted[familyOf(other)] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !wanted[familyOf(path)] })
}

// skipped names an edited file that has a server, and that was not checked all the same, as when that does not start.
// Each cause is told once a turn.
func (c *Checker) skipped(w *watch, report language.Report) string {
	for _, path := range w.edited {
		cause := report.Unchecked[path]
		if cause == "" || !slices.Contains(report.Served, path) || slices.Contains(report.Checked, path) {
			continue
		}
		if _, again := c.causes.LoadOrStore(cause, true); !again {
			return tidy(c.Masker(), c.Files.Display(path)+": "+cause)
		}
	}
	return ""
}

// pursue checks a watch in the background, and keeps it.
func (c *Checker) pursue(w *watch) {
	if w.look != nil {
		w.look.stop()
	}
	if w.looks++; w.looks > maxLooks {
		return
	}
	ctx, stop := context.WithCancel(c.Context)
	l := &look{texts: c.texts(w), stop: stop, done: make(chan struct{})}
	w.look = l
	asked, edited, wide, since := w.asked(), slices.Clone(w.edited), w.wide, w.since
	go func() {
		defer close(l.done)
		defer stop()
		l.report, l.far = c.askWidely(ctx, asked, wide)
		// A server that would have been in time gets the full wait again.
		if l.report.Partial == "" && time.Since(since) < fullWait*2/3 {
			c.Memory.timed(edited, true)
		}
	}()
	c.Memory.put(w)
}

var seed = maphash.MakeSeed()

func (c *Checker) texts(w *watch) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for _, path := range w.asked() {
		content, _ := c.Files.Read(path) // A file that is gone counts as empty.
		maphash.WriteComparable(&hash, maphash.Bytes(seed, content))
	}
	return hash.Sum64()
}
