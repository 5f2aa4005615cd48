package diagnose

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"agentls/session/language"
	"agentls/session/workspace"
)

// Baseline is how things stood before an edit.
type Baseline struct {
	files map[string]*file
	// unchecked counts the likely dependents past the limit.
	unchecked int
	// left is the time that the check after the edit may take.
	left time.Duration
	// cold tells that the server was not ready in time, and unserved that there is none.
	cold, unserved bool
	// unsearched tells that the dependents of some edit are yet to be found.
	unsearched bool
}

// Before notes the errors of the files that some edits are about to change, and of those that likely depend on them.
func (c *Checker) Before(ctx context.Context, edits []workspace.Edit) *Baseline {
	start := time.Now()
	b, patience := c.inherit(edits)
	note := func(paths []string) (served bool) {
		if paths = slices.DeleteFunc(paths, b.asks); len(paths) == 0 {
			return true
		}
		wait := patience * 3 / 5
		if b.cold {
			wait = shortWait * 3 / 5
		}
		report := c.ask(ctx, wait-time.Since(start), paths)
		b.note(c.Files, paths, report)
		b.cold = report.Partial != ""
		return b.cold || slices.ContainsFunc(paths, func(path string) bool { return b.files[path].sure })
	}
	existing := slices.DeleteFunc(slices.Clone(edits), func(e workspace.Edit) bool { return e.Created })
	if note(pathsOf(existing)) {
		var dependents []string
		dependents, b.unchecked = c.dependents(ctx, pathsOf(existing), touchedBy(existing))
		note(dependents)
	} else {
		b.unserved = len(existing) == len(edits)
	}
	b.noteCreated(edits)
	b.left = patience - time.Since(start)
	return b
}

// inherit starts a baseline from that of the edits which are still watched. A newer one would have their errors as old.
func (c *Checker) inherit(edits []workspace.Edit) (b *Baseline, patience time.Duration) {
	b = &Baseline{files: map[string]*file{}}
	c.Memory.state.With(func(m *memory) {
		patience = m.patience(pathsOf(edits))
		if m.watch == nil {
			return
		}
		b.cold = m.watch.cold && m.watch.look == nil
		for path, f := range m.watch.files {
			b.files[path] = f.clone()
		}
	})
	return b, patience
}

// note adds the files that a report was asked for, and any other that it knows. What is known for sure stays.
func (b *Baseline) note(files *workspace.Workspace, asked []string, report language.Report) {
	found := errorsIn(files, report)
	for _, path := range report.Checked {
		if f := b.files[path]; f == nil || !f.sure && !f.asked {
			b.files[path] = &file{sure: true, old: found[path]}
		}
	}
	for _, path := range slices.AppendSeq(slices.Clone(asked), maps.Keys(found)) {
		if b.files[path] == nil {
			b.files[path] = &file{old: found[path]}
		}
	}
	for _, path := range asked {
		b.files[path].asked = true
	}
}

// noteCreated adds the new files. They had no errors, but for those of the file whose place one takes.
func (b *Baseline) noteCreated(edits []workspace.Edit) {
	for _, edit := range edits {
		if edit.Created && !b.asks(edit.Path) {
			b.files[edit.Path] = cmp.Or(b.files[edit.MovedFrom], &file{asked: true, sure: true}).clone()
		}
	}
}

func (b *Baseline) asks(path string) bool { return b.files[path] != nil && b.files[path].asked }

// Made adds edits to the watch. A hosted agent's may be added as soon as they are allowed.
func (c *Checker) Made(b *Baseline, edits []workspace.Edit) {
	if !b.unserved {
		c.Memory.put(&watch{Baseline: *b, edits: 1, edited: pathsOf(edits), words: touchedBy(edits)})
	}
}

// Reported is Made for edits that a hosted agent has made, maybe without asking. It does not wait.
func (c *Checker) Reported(edits ...workspace.Edit) {
	if len(edits) == 0 {
		return
	}
	b, patience := c.inherit(edits)
	b.left = patience
	b.unsearched = slices.ContainsFunc(edits, func(e workspace.Edit) bool { return !b.asks(e.Path) })
	b.noteCreated(edits)
	b.note(c.Files, slices.DeleteFunc(pathsOf(edits), b.asks), language.Report{})
	c.Made(b, edits)
}

func pathsOf(edits []workspace.Edit) []string {
	paths := make([]string, len(edits))
	for i, edit := range edits {
		paths[i] = edit.Path
	}
	return paths
}
