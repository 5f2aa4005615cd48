package diagnose

import (
	"context"
	"hash/maphash"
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

// conclude returns the outcome of a check in the background, and goes on with what that has left unchecked.
func (c *Checker) conclude(ctx context.Context, w *watch) News {
	report, partial := w.look.report, w.look.report.Partial
	news := c.compare(w, report)
	if len(news.Errors) > 0 { // A command may have mended them, as by an install.
		paths := w.asked()
		for _, f := range news.found {
			if w.look.far[f.Path] && !slices.Contains(paths, f.Path) {
				paths = append(paths, f.Path)
			}
		}
		if now := c.ask(ctx, confirmWait, paths); now.Partial == "" {
			report, news = now, c.compare(w, now)
		}
	}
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
