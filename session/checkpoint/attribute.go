package checkpoint

import "slices"

// Changes are handed over in batches of about this size, so that a great many need little memory.
const (
	batchBytes   = 4 << 20
	batchChanges = 500
)

// sources are the things that checkpoints do not keep, and that a span's commands may have made their results from.
type sources struct {
	consumed string
	given    []string
}

// changes turns differences into changes. The change to a path that a tool has edited starts from that edit.
func (m *mirror) changes(
	differences []difference, edited map[string]Version, sources sources, deliver func([]Change),
) error {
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
		if change.Origin == Meanwhile && change.After.Kind != Absent {
			change.Consumed, change.Given = sources.consumed, sources.given
		}
		if change.Origin == Uncovered || !change.Before.Same(change.After) {
			batch = append(batch, change)
			size += len(change.Before.Content) + len(change.After.Content)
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
	case d.consumed:
		return Change{Path: d.path, Origin: Uncovered}, nil
	case d.old.stamp == d.now.stamp && (d.old.presence == unknown || d.now.presence == unknown):
		return Change{}, nil
	case d.now.presence == unknown && d.old.isCopied() && !wasEdited: // A later command may overwrite it unseen.
		before, err = m.version(d.old)
		return Change{Path: d.path, Origin: Uncovered, Before: before}, err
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
	if len(changes) == 0 {
		return
	}
	for _, span := range k.spansOn(root) {
		others := k.openSpans(func(other *Span) bool { return other != span })
		own := slices.Clone(changes)
		for i, change := range own {
			covers := func(other *Span) bool { return holds(other.root, change.Path) }
			if change.Origin == Meanwhile && slices.ContainsFunc(others, covers) {
				own[i].Origin = Shared
			}
		}
		if err := span.record(own); err != nil {
			k.fail(err, span)
		}
	}
}
