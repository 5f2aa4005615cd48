package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"agentls/session/language"
	"agentls/session/workspace"
)

// Baseline is how things stood before an edit.
type Baseline struct {
	files map[string]*file
	// whole are the projects that were checked in full. A file of theirs that files lacks had no errors.
	whole projects
	// earlier are the names that the edits before this one have touched, if those are still watched.
	earlier words
	// earlierWide tells that one of those may have broken any Go file.
	earlierWide bool
	// unchecked counts the likely dependents past the limit.
	unchecked int
	// left is the time that the check after the edit may take.
	left time.Duration
	// cold tells that the server was not ready in time, and unserved that there is none.
	cold, unserved bool
	// unsearched are the edits whose dependents are yet to be found.
	unsearched []workspace.Edit
	// wide are the edits that can break more Go packages than are checked at once.
	wide []workspace.Edit
}

// file is what is known of one file from before the edits.
type file struct {
	// asked tells that the servers are to look at it. Of others, they have only volunteered errors.
	asked bool
	// sure tells that old is all that it had.
	sure bool
	// old are the errors that need no telling.
	old []finding
}

func (f *file) clone() *file { return &file{asked: f.asked, sure: f.sure, old: slices.Clone(f.old)} }

// project is the files of one family under a folder.
type project struct{ folder, family string }

type projects map[project]bool

func (all projects) have(path string) bool {
	for p := range all {
		if p.family == familyOf(path) && workspace.Holds(p.folder, path) {
			return true
		}
	}
	return false
}

// note adds the files that a report was asked for, and any other that it knows. What is known for sure stays.
func (b *Baseline) note(files *workspace.Workspace, asked []string, report language.Report) {
	found, checked := errorsIn(files, report), map[string]bool{}
	for _, path := range report.Checked {
		checked[path] = true
	}
	added := projects{}
	for path, folder := range report.Whole {
		if p := (project{folder, familyOf(path)}); !b.whole[p] {
			added[p] = true
		}
	}
	for _, path := range slices.Concat(asked, report.Checked, slices.Collect(maps.Keys(found))) {
		known := b.of(path)
		if b.files[path] == nil && added.have(path) { // It may lie inside another project.
			known = &file{}
		}
		if !known.sure && !known.asked {
			fromEarlierEdit := func(f finding) bool { return b.earlier.anyIn(f.code) || b.earlierWide && isGo(path) }
			known.old = slices.DeleteFunc(slices.Clone(found[path]), fromEarlierEdit)
			known.sure = (checked[path] || added.have(path)) && len(known.old) == len(found[path])
		}
		known.asked = known.asked || slices.Contains(asked, path)
		b.files[path] = known
	}
	maps.Copy(b.whole, added)
}

// of returns what is known of a file, which may be nothing.
func (b *Baseline) of(path string) *file {
	return cmp.Or(b.files[path], &file{sure: b.whole.have(path)})
}

// created returns the edits that make a file which was not known before.
func (b *Baseline) created(edits []workspace.Edit) []workspace.Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e workspace.Edit) bool { return !e.Created || b.asks(e.Path) })
}

// noteCreated adds the new files. They had no errors, but for those of the file whose place one takes.
func (b *Baseline) noteCreated(edits []workspace.Edit) {
	for _, edit := range edits {
		b.files[edit.Path] = cmp.Or(b.files[edit.MovedFrom], &file{asked: true, sure: true}).clone()
	}
}

func (b *Baseline) asks(path string) bool { return b.files[path] != nil && b.files[path].asked }
