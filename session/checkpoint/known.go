package checkpoint

import "os"

// finding is what a checkpoint last reported of a path, and to whom.
type finding struct {
	after Version // Without its content.
	spans []*Span
}

func (k *Keeper) remember(w *watch, changes []Change, spans []*Span) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, change := range changes {
		if change.Origin == Meanwhile && change.After.Kind == File {
			change.After.Content = nil
			w.found[change.Path] = finding{after: change.After, spans: spans}
		}
	}
}

// Saved is Account for a file that an editor has saved. Before is nil for a new one.
func (k *Keeper) Saved(path string, before, after []byte) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	change := Change{Path: path, After: NewVersion(info.Mode(), after)}
	if before != nil {
		change.Before = NewVersion(info.Mode(), before)
	}
	k.Account(change)
}

// Account keeps a change whose author is known out of every span. It never waits for a checkpoint.
func (k *Keeper) Account(change Change) {
	k.mu.Lock()
	k.known = append(k.known, change)
	release, _ := k.tryClaim(change.Path)
	k.mu.Unlock()
	if release != nil {
		release()
	}
}

// account needs a claim on the change's path.
func (k *Keeper) account(change Change) {
	for root, w := range k.watchesAbove(change.Path) {
		k.mu.Lock()
		found := w.found[change.Path]
		delete(w.found, change.Path)
		k.mu.Unlock()
		if found.spans != nil && found.after.HoldsSame(change.After) {
			k.disown(change, found.spans)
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
func (k *Keeper) disown(change Change, spans []*Span) {
	change.Origin = Disowned
	for _, span := range spans {
		if err := span.record([]Change{change}); err != nil {
			k.fail(err, span)
		}
	}
}

// skip has the next checkpoint start from after a change, and gives the open spans whatever came before it.
func (k *Keeper) skip(w *watch, change Change) {
	m := w.mirror
	k.mu.Lock()
	last, edited := w.edited[change.Path]
	w.edited[change.Path] = change.After
	k.mu.Unlock()
	// Should the process be killed, this is the version that the command went over.
	if change.After.Digest != "" {
		if err := m.copies.addSettled(change, k.spansOn(m.Root)); err != nil {
			k.fail(err, k.spansOn(m.Root)...)
		}
	}
	if !edited {
		e := m.lookup(change.Path)
		if e.presence == unknown {
			return
		}
		var err error
		if last, err = m.version(e); err != nil {
			k.fail(err, k.spansOn(m.Root)...)
			return
		}
	}
	// An edit that an editor saves for agentls is told of twice.
	if !last.Same(change.Before) && !last.Same(change.After) {
		k.deliver(m.Root, []Change{{Path: change.Path, Origin: Meanwhile, Before: last, After: change.Before}})
	}
}
