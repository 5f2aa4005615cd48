package diagnose

import (
	"context"
	"maps"
	"slices"
	"time"

	"agentls/session/language"
	"agentls/session/workspace"
)

// Before notes the errors of the files that some edits are about to change, and of those that likely depend on them.
func (c *Checker) Before(ctx context.Context, edits []workspace.Edit) *Baseline {
	start := time.Now()
	b, patience := c.inherit(edits)
	note := func(paths []string) (served bool) {
		if paths = slices.DeleteFunc(paths, b.asks); len(paths) == 0 {
			return true
		}
		wait := patience * 4 / 5 // What comes late after the edit is not lost, but a baseline is.
		if b.cold {
			wait = shortWait * 4 / 5
		}
		report := c.ask(ctx, wait-time.Since(start), paths)
		b.note(c.Files, paths, report)
		b.cold = report.Partial != ""
		checked := func(path string) bool { return slices.Contains(report.Checked, path) }
		return b.cold || len(report.Served) > 0 || slices.ContainsFunc(paths, checked)
	}
	created := b.created(edits)
	if note(pathsOf(edits)) {
		note(c.dependentsOf(ctx, b, edits))
	} else {
		b.unserved = !slices.ContainsFunc(edits, func(e workspace.Edit) bool { return e.Created })
	}
	b.noteCreated(created)
	b.left = patience - time.Since(start)
	return b
}

// inherit starts a baseline from that of the edits which are still watched. A newer one would have their errors as old.
func (c *Checker) inherit(edits []workspace.Edit) (b *Baseline, patience time.Duration) {
	b = &Baseline{files: map[string]*file{}, whole: projects{}}
	c.Memory.state.With(func(m *memory) {
		patience = m.patience(pathsOf(edits))
		if m.watch == nil {
			return
		}
		b.cold = m.watch.cold && m.watch.look == nil
		b.whole, b.earlier = maps.Clone(m.watch.whole), maps.Clone(m.watch.words)
		b.earlierWide = len(m.watch.wide) > 0
		for path, f := range m.watch.files {
			b.files[path] = f.clone()
		}
	})
	return b, patience
}

// Made adds edits to the watch. A hosted agent's may be added as soon as they are allowed.
func (c *Checker) Made(b *Baseline, edits []workspace.Edit) {
	if !b.unserved {
		c.Memory.put(&watch{
			Baseline: *b, edits: 1, edited: pathsOf(edits), unseen: pathsOf(edits),
			words: touchedBy(edits), written: writtenBy(edits),
		})
	}
}

// Reported is Made for edits that a hosted agent has made, maybe without asking. It does not wait.
func (c *Checker) Reported(edits ...workspace.Edit) {
	if len(edits) == 0 {
		return
	}
	b, patience := c.inherit(edits)
	b.left = patience
	b.unsearched = slices.DeleteFunc(slices.Clone(edits), func(e workspace.Edit) bool {
		return b.asks(e.Path) && !isGo(e.Path) // For Go the search is exact, and so each edit needs its own.
	})
	created := b.created(edits)
	b.note(c.Files, pathsOf(edits), language.Report{})
	b.noteCreated(created)
	c.Made(b, edits)
}

func pathsOf(edits []workspace.Edit) []string {
	paths := make([]string, len(edits))
	for i, edit := range edits {
		paths[i] = edit.Path
	}
	return paths
}
