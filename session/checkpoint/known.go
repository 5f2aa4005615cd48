package checkpoint

import (
	"os"
	"time"
)

// known is a change whose author is known: agentls, or the person in an editor.
type known struct {
	Change
	// seen is when the disk had Before. An editor may save over newer versions that it never loaded.
	seen time.Time
}

// from returns the version that the change followed, given the last that a checkpoint knew and since when.
func (c known) from(last Version, since time.Time) Version {
	// An editor makes an empty file before it saves under a new name.
	blank := last.Kind == Absent && c.Before.Kind == File && len(c.Before.Content) == 0
	if blank || c.seen.Before(since) {
		return last
	}
	return c.Before
}

// finding is what a checkpoint last reported of a path, and to whom.
type finding struct {
	before, after Version // Without their contents.
	// since is the time of the checkpoint before.
	since time.Time
	spans []*Span
}

func (k *Keeper) remember(w *watch, changes []Change, found finding) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, change := range changes {
		if change.Origin == Meanwhile && change.After.Kind == File {
			found.before, found.after = change.Before, change.After
			found.before.Content, found.after.Content = nil, nil
			w.found[change.Path] = found
		}
	}
}

// Saved implements workspace.Saves.
func (k *Keeper) Saved(path string, before []byte, seen time.Time, after []byte) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	change := Change{Path: path, After: NewVersion(info.Mode(), after)}
	if before != nil {
		change.Before = NewVersion(info.Mode(), before)
	}
	k.add(known{change, seen})
}

// SavedUnseen implements workspace.Saves. All that is new in the file counts as saved.
func (k *Keeper) SavedUnseen(path string) {
	if len(k.watchesAbove(path)) == 0 {
		return
	}
	if now, err := Read(path); err == nil && now.Kind == File {
		k.add(known{Change: Change{Path: path, After: now}})
	}
}

// Account keeps a change that agentls has just made out of every span.
func (k *Keeper) Account(change Change) { k.add(known{change, time.Now()}) }

// add never waits for a checkpoint. If one is under way, that accounts for the change as it ends.
func (k *Keeper) add(change known) {
	k.mu.Lock()
	k.known = append(k.known, change)
	release, _ := k.tryClaim(change.Path)
	k.mu.Unlock()
	if release != nil {
		release()
	}
}

// account needs a claim on the change's path.
func (k *Keeper) account(change known) {
	for root, w := range k.watchesAbove(change.Path) {
		k.mu.Lock()
		found := w.found[change.Path]
		delete(w.found, change.Path)
		k.mu.Unlock()
		if found.spans != nil && found.after.HoldsSame(change.After) {
			k.disown(change, found)
		} else if w.mirror != nil && len(k.spansOn(root)) > 0 {
			k.skip(w, change)
		}
	}
}

func (k *Keeper) watchesAbove(path string) map[string]*watch {
	k.mu.Lock()
	defer k.mu.Unlock()
	above := map[string]*watch{}
	for root, w := range k.watches {
		if holds(root, path) {
			above[root] = w
		}
	}
	return above
}

// disown corrects a checkpoint that came between an editor's save and its word of it.
func (k *Keeper) disown(change known, found finding) {
	save := Change{Path: change.Path, Origin: Disowned, Before: change.from(found.before, found.since), After: change.After}
	for _, span := range found.spans {
		if err := span.record([]Change{save}); err != nil {
			k.fail(err, span)
		}
	}
}

// skip has the next checkpoint start from after a change, and gives the open spans whatever came before it.
func (k *Keeper) skip(w *watch, change known) {
	m := w.mirror
	k.mu.Lock()
	last, edited := w.edited[change.Path]
	w.edited[change.Path] = change.After
	k.mu.Unlock()
	e := m.lookup(change.Path)
	if !edited && e.presence == unknown {
		return
	}
	var err error
	if !edited {
		last, err = m.version(e)
	}
	if err == nil {
		k.deliver(m.Root, change.before(last, m.taken))
	}
	if err == nil && change.After.Digest != "" { // Should the process be killed, this is what the command went over.
		err = m.copies.addSettled(change.Change, k.spansOn(m.Root))
	}
	if err != nil {
		k.fail(err, k.spansOn(m.Root)...)
	}
}

// before returns what happened between the last version that a checkpoint knew and the change.
func (c known) before(last Version, since time.Time) []Change {
	switch from := c.from(last, since); {
	case last.Same(c.After): // An edit that an editor saves for agentls is told of twice.
	case !last.Same(from):
		return []Change{{Path: c.Path, Origin: Meanwhile, Before: last, After: from}}
	case last.Digest != "" && !last.HoldsSame(c.Before):
		return []Change{{Path: c.Path, Origin: Unloaded, Before: last}}
	}
	return nil
}
