package checkpoint

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"agentls/session/workspace"
)

// ErrConflict tells that taking a change back would lose later work.
var ErrConflict = errors.New("it has changed since, in the same place")

// Planner works out how to take changes back. It writes nothing.
type Planner struct {
	Files *workspace.Workspace
	// Load returns the content that a digest names.
	Load func(digest string) ([]byte, error)
}

// Conflicts is the error that names the paths where later work is in the way.
type Conflicts []string

func (c Conflicts) Error() string { return strings.Join(c, ", ") + ": " + ErrConflict.Error() }

// Plan returns the moves that take back a history, oldest first, and keep all else that has happened to its files.
func (p Planner) Plan(history []Change) (moves []Change, err error) {
	byPath := map[string][]Change{}
	for _, change := range history {
		byPath[change.Path] = append(byPath[change.Path], change)
	}
	aliases := aliases(byPath)
	var conflicts Conflicts
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		var move Change
		if aliases[path] {
			move = Change{Path: path, Origin: Exact}
			move.After, err = p.takeBack(Version{}, byPath[path])
		} else {
			move, err = p.Move(byPath[path])
		}
		switch {
		case errors.Is(err, ErrConflict):
			conflicts = append(conflicts, p.Files.Display(path))
		case err != nil:
			return nil, fmt.Errorf("%s: %w", p.Files.Display(path), err)
		case !move.Before.Same(move.After):
			moves = append(moves, move)
		}
	}
	if conflicts != nil {
		return nil, conflicts
	}
	return moves, nil
}

// aliases returns the old names of files that were renamed to another case, where the file system still answers to them.
func aliases(byPath map[string][]Change) map[string]bool {
	gone := func(path string) bool { return byPath[path][len(byPath[path])-1].After.Kind == Absent }
	present, found := map[string]string{}, map[string]bool{}
	for path := range byPath {
		if !gone(path) {
			present[strings.ToLower(path)] = path
		}
	}
	for path := range byPath {
		if other := present[strings.ToLower(path)]; other != "" && gone(path) {
			a, errA := os.Lstat(path)
			b, errB := os.Lstat(other)
			found[path] = errA == nil && errB == nil && os.SameFile(a, b)
		}
	}
	return found
}

// Move returns the change that takes back the history of one path. It is for a buffer
// with unsaved changes if that holds any of the history, and otherwise for the disk.
// With an error, it still tells what is there now.
func (p Planner) Move(history []Change) (Change, error) {
	path := history[0].Path
	disk, err := read(path)
	if errors.Is(err, workspace.ErrTooLarge) || errors.Is(err, errSpecial) {
		err = ErrConflict
	}
	if err != nil {
		return Change{Path: path}, err
	}
	if disk.Kind != Link && p.Files.Unsaved(path) {
		text, err := p.Files.Read(path)
		if err != nil {
			return Change{Path: path}, err
		}
		move := Change{Path: path, Origin: Unsaved, Before: newVersion(disk.Mode, asSaved(text, disk))}
		if move.After, err = p.takeBack(move.Before, history); err == nil && move.After.Kind != File {
			err = ErrConflict
		}
		if err != nil || !move.Before.holdsSame(move.After) {
			return move, err
		}
	}
	move := Change{Path: path, Origin: Exact, Before: disk}
	move.After, err = p.takeBack(disk, history)
	return move, err
}

func (p Planner) takeBack(now Version, history []Change) (_ Version, err error) {
	for _, change := range slices.Backward(joined(history)) {
		if now, err = p.undo(now, change); err != nil {
			return Version{}, err
		}
	}
	return now, nil
}

// joined makes one change of those that follow each other with nothing in between.
func joined(history []Change) (steps []Change) {
	for _, change := range history {
		if n := len(steps); n > 0 && steps[n-1].After.Same(change.Before) {
			steps[n-1].After = change.After
		} else {
			steps = append(steps, change)
		}
	}
	return steps
}

// undo returns what a version becomes without one change.
func (p Planner) undo(now Version, c Change) (_ Version, err error) {
	switch {
	case c.Origin == Unsaved && now.Kind == Absent: // The buffer was never saved.
		return now, nil
	case c.Before.holdsSame(c.After), now.holdsSame(c.Before):
	case now.holdsSame(c.After) && now.Kind != c.Before.Kind:
		return p.Loaded(c.Before)
	case now.holdsSame(c.After):
		before, err := p.Loaded(c.Before)
		if err != nil {
			return now, err
		}
		now.Digest, now.Content = before.Digest, before.Content
	default:
		if now, err = p.merge(now, c); err != nil {
			return now, err
		}
	}
	switch {
	case c.Before.Kind != c.After.Kind, c.Before.Kind != now.Kind, c.Before.Mode == c.After.Mode:
	case now.Mode == c.After.Mode:
		now.Mode = c.Before.Mode
	case now.Mode != c.Before.Mode:
		return now, ErrConflict
	}
	return now, nil
}

func (p Planner) merge(now Version, c Change) (Version, error) {
	if now.Kind != File || c.Before.Kind != File || c.After.Kind != File {
		return now, ErrConflict
	}
	before, err := p.Loaded(c.Before)
	if err != nil {
		return now, err
	}
	after, err := p.Loaded(c.After)
	if err != nil {
		return now, ErrConflict // Without it, the later work cannot be told apart.
	}
	merged, ok := workspace.Merge(after.Content, before.Content, now.Content)
	if !ok {
		return now, ErrConflict
	}
	return now.With(merged), nil
}

// Loaded returns a stored version with its content.
func (p Planner) Loaded(v Version) (Version, error) {
	if v.Digest == "" {
		return v, nil
	}
	content, err := p.Load(v.Digest)
	if err != nil {
		return v, err
	}
	if loaded := v.With(content); loaded.Digest == v.Digest {
		return loaded, nil
	}
	return v, errors.New("its checkpoint is damaged")
}
