package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agentls/session/workspace"
)

// Changes are handed over in batches of about this size, so that a great many need little memory.
const (
	batchBytes   = 4 << 20
	batchChanges = 500
)

// changes turns differences into changes. One to a path that a tool has edited starts from that edit.
func (m *mirror) changes(differences []difference, edited map[string]Version, deliver func([]Change)) error {
	differing := map[string]bool{}
	for _, d := range differences {
		differing[d.path] = true
	}
	for path := range edited {
		if e := m.lookup(path); !differing[path] && e.presence != unknown {
			differences = append(differences, difference{path: path, old: e, now: &e})
		}
	}
	var batch []Change
	size := 0
	for _, d := range differences {
		change, err := m.change(d, edited)
		if err != nil {
			return err
		}
		if change.Origin == Uncovered || !change.Before.Same(change.After) {
			batch, size = append(batch, change), size+len(change.Before.Content)+len(change.After.Content)
		}
		if size > batchBytes || len(batch) == batchChanges {
			deliver(batch)
			batch, size = nil, 0
		}
	}
	if len(batch) > 0 {
		deliver(batch)
	}
	return nil
}

func (m *mirror) change(d difference, edited map[string]Version) (change Change, err error) {
	before, wasEdited := edited[d.path]
	switch {
	case d.old.stamp == d.now.stamp && (d.old.presence == unknown || d.now.presence == unknown):
		return Change{}, nil
	case (d.old.presence == unknown || d.arrived) && !wasEdited, d.now.presence == unknown:
		return Change{Path: d.path, Origin: Uncovered}, nil
	case !wasEdited:
		if before, err = m.version(d.old); err != nil {
			return Change{}, err
		}
	}
	after, err := m.version(*d.now)
	return Change{Path: d.path, Origin: Meanwhile, Before: before, After: after}, err
}

// deliver hands changes to a folder's open spans.
func (k *Keeper) deliver(root string, changes []Change) {
	for _, span := range k.spansOn(root) {
		rivals := k.openSpans(func(other *Span) bool { return other != span })
		own := slices.Clone(changes)
		for i, change := range own {
			if change.Origin == Meanwhile && slices.ContainsFunc(rivals, func(rival *Span) bool { return holds(rival.root, change.Path) }) {
				own[i].Origin = Shared
			}
		}
		if err := span.record(own); err != nil {
			k.fail(err, span)
		}
	}
}

// Edit makes a tool's edit, and returns the changes: the folders that it created, then the file. No span is given them.
func (k *Keeper) Edit(ctx context.Context, files *workspace.Workspace, edit workspace.Edit) (workspace.Applied, []Change, error) {
	release, err := k.claim(ctx, edit.Path)
	if err != nil {
		return workspace.Applied{}, nil, err
	}
	defer release()
	var lacking []string
	for path := edit.Path; edit.Created && !exists(path) && filepath.Dir(path) != path; path = filepath.Dir(path) {
		lacking = append(lacking, path)
	}
	applied, err := files.Apply(ctx, edit)
	if err != nil {
		return applied, nil, err
	}
	made := applied.Edit
	made.Created = made.Created && len(lacking) > 0 // An empty file may have come in the meantime.
	if applied.Unsaved {
		disk, _ := read(edit.Path) // A new file has no form to follow.
		made.Before, made.After = asSaved(made.Before, disk), asSaved(made.After, disk)
		return applied, []Change{FromEdit(made, Unsaved)}, nil
	}
	var changes []Change
	for _, path := range slices.Backward(lacking[min(1, len(lacking)):]) {
		if folder, err := read(path); err == nil {
			changes = append(changes, Change{Path: path, Origin: Exact, After: folder})
		}
	}
	changes = append(changes, FromEdit(made, Exact))
	for _, change := range changes {
		k.account(change)
	}
	return applied, changes, nil
}

// Save saves a buffer with the person's unsaved work, which no span must take for its own.
func (k *Keeper) Save(ctx context.Context, files *workspace.Workspace, path string) error {
	release, err := k.claim(ctx, path)
	if err != nil {
		return err
	}
	defer release()
	before, errBefore := read(path)
	if err := files.Save(ctx, path); err != nil {
		return err
	}
	if after, err := read(path); err == nil && errBefore == nil {
		k.account(Change{Path: path, Before: before, After: after})
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// account keeps a known change out of the open spans, and gives them whatever came before it.
// The caller has a claim on the path.
func (k *Keeper) account(change Change) {
	seen := map[string]bool{}
	for _, span := range k.openSpans(func(s *Span) bool { return holds(s.root, change.Path) }) {
		if seen[span.root] {
			continue
		}
		seen[span.root] = true
		w := k.watch(span.root)
		if w.mirror == nil {
			continue
		}
		k.mu.Lock()
		last, known := w.edited[change.Path]
		w.edited[change.Path] = change.After
		k.mu.Unlock()
		if e := w.mirror.lookup(change.Path); !known && e.presence != unknown {
			var err error
			if last, err = w.mirror.version(e); err != nil {
				k.fail(err, k.spansOn(span.root)...)
			}
			known = err == nil
		}
		if known && !last.Same(change.Before) {
			k.deliver(span.root, []Change{{Path: change.Path, Origin: Meanwhile, Before: last, After: change.Before}})
		}
	}
}
