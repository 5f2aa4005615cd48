package checkpoint

import (
	"os"
	"time"
)

// knownChange is a change whose author is known: agentls, or the person in an editor.
type knownChange struct {
	Change
	// seen is when the disk had Before. An editor may save over newer versions that it never loaded.
	seen time.Time
}

// from returns the version that the change replaced. last is the version that a checkpoint found at the time since.
func (c knownChange) from(last Version, since time.Time) Version {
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

func (k *Keeper) remember(f *folderState, changes []Change, found finding) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, change := range changes {
		if change.Origin == Meanwhile && change.After.Kind == File {
			found.before, found.after = change.Before, change.After
			found.before.Content, found.after.Content = nil, nil
			f.found[change.Path] = found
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
	k.add(knownChange{change, seen})
}

// SavedUnseen implements workspace.Saves. All that is new in the file counts as the person's.
func (k *Keeper) SavedUnseen(path string) {
	if len(k.foldersAbove(path)) == 0 {
		return
	}
	if now, err := Read(path); err == nil && now.Kind == File {
		k.add(knownChange{Change: Change{Path: path, After: now}})
	}
}

// Account keeps a change that agentls has just made out of every span.
func (k *Keeper) Account(change Change) { k.add(knownChange{change, time.Now()}) }

// add never waits for a checkpoint. If one is under way, that accounts for the change as it ends.
func (k *Keeper) add(change knownChange) {
	k.mu.Lock()
	k.known = append(k.known, change)
	release, _ := k.tryClaim(change.Path)
	k.mu.Unlock()
	if release != nil {
		release()
	}
}

// account needs a claim on the change's path.
func (k *Keeper) account(change knownChange) {
	for root, f := range k.foldersAbove(change.Path) {
		k.mu.Lock()
		found := f.found[change.Path]
		delete(f.found, change.Path)
		k.mu.Unlock()
		if found.spans != nil && found.after.HoldsSame(change.After) {
			k.disown(change, found)
		} else if f.mirror != nil && len(k.spansOn(root)) > 0 {
			k.skip(f, change)
		}
	}
}

func (k *Keeper) foldersAbove(path string) map[string]*folderState {
	k.mu.Lock()
	defer k.mu.Unlock()
	above := map[string]*folderState{}
	for root, f := range k.folders {
		if holds(root, path) {
			above[root] = f
		}
	}
	return above
}

// disown corrects a checkpoint that was taken after an editor saved, but before the editor said so.
func (k *Keeper) disown(change knownChange, found finding) {
	before := change.from(found.before, found.since)
	save := Change{Path: change.Path, Origin: Disowned, Before: before, After: change.After}
	for _, span := range found.spans {
		if err := span.record([]Change{save}); err != nil {
			k.fail(err, span)
		}
	}
}

// skip has the next checkpoint start from after a change, and gives the open spans whatever came before it.
func (k *Keeper) skip(f *folderState, change knownChange) {
	m := f.mirror
	k.mu.Lock()
	last, edited := f.edited[change.Path]
	f.edited[change.Path] = change.After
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
	if err == nil && change.After.Digest != "" { // After a kill, this is the version to recover.
		err = m.copies.addSettled(change.Change, k.spansOn(m.Root))
	}
	if err != nil {
		k.fail(err, k.spansOn(m.Root)...)
	}
}

// before returns what happened between the last version that a checkpoint knew and the change.
func (c knownChange) before(last Version, since time.Time) []Change {
	from := c.from(last, since)
	switch {
	case last.Same(c.After): // An edit that an editor saves for agentls is reported twice.
	case !last.Same(from):
		return []Change{{Path: c.Path, Origin: Meanwhile, Before: last, After: from}}
	case last.Digest != "" && !last.HoldsSame(c.Before):
		return []Change{{Path: c.Path, Origin: Unloaded, Before: last}}
	}
	return nil
}
