package diagnose

import (
	"cmp"
	"context"
	"slices"
	"time"

	"agentls/session/language"
)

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
