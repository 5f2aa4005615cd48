package undo

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"agentls/session/checkpoint"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// errTangled tells that taking a change back would lose later work.
var errTangled = errors.New("it has changed since, in the same place")

// Conflicts is the error that names the paths where later work is in the way.
type Conflicts []string

func (c Conflicts) Error() string { return strings.Join(c, ", ") + ": " + errTangled.Error() }

// Carry returns the moves that apply changes which were made elsewhere, and keep later work in the same files.
// It plans them as an undo of their inverse.
func Carry(files *workspace.Workspace, changes []checkpoint.Change) ([]writer.Move, error) {
	entries := make([]Entry, len(changes))
	for i, change := range changes {
		entries[i].Change = change.Inverse()
	}
	return Journal{Files: files}.plan(entries, mustGo)
}

func mustGo(string) bool { return false }

// plan returns the moves that take back entries, and keep all else that has happened to their files.
// A path that may stay is left as it is if later work is in the way.
func (j Journal) plan(entries []Entry, mayStay func(path string) bool) (moves []writer.Move, _ error) {
	histories := byPath(entries)
	aliases := aliases(histories)
	var conflicts Conflicts
	for _, path := range slices.Sorted(maps.Keys(histories)) {
		var more []writer.Move
		var err error
		if aliases[path] {
			more, err = j.onDisk(checkpoint.Version{}, histories[path])
		} else {
			more, err = j.moves(histories[path])
		}
		switch {
		case err == nil:
			moves = append(moves, more...)
		case !errors.Is(err, errTangled):
			return nil, fmt.Errorf("%s: %w", j.Files.Display(path), err)
		case !mayStay(path):
			conflicts = append(conflicts, j.Files.Display(path))
		}
	}
	if conflicts != nil {
		return nil, conflicts
	}
	return moves, nil
}

// aliases returns the old names of files that were renamed to another case, on a file system that ignores case.
func aliases(histories map[string][]Entry) map[string]bool {
	gone := func(path string) bool { return histories[path][len(histories[path])-1].After.Kind == checkpoint.Absent }
	present, found := map[string]string{}, map[string]bool{}
	for path := range histories {
		if !gone(path) {
			present[strings.ToLower(path)] = path
		}
	}
	for path := range histories {
		if other := present[strings.ToLower(path)]; other != "" && gone(path) {
			a, errA := os.Lstat(path)
			b, errB := os.Lstat(other)
			found[path] = errA == nil && errB == nil && os.SameFile(a, b)
		}
	}
	return found
}

// moves takes back the history of one path wherever it is: in each buffer with unsaved changes, and on disk.
// While an unsaved buffer is based on the disk's text, that text stays, or the editor's next save would conflict.
func (j Journal) moves(history []Entry) ([]writer.Move, error) {
	disk, err := checkpoint.Read(history[0].Path)
	if errors.Is(err, checkpoint.ErrUnkeepable) {
		return nil, errTangled
	}
	if err != nil {
		return nil, err
	}
	moves, covering, err := j.inBuffers(disk, history)
	if err != nil {
		return nil, err
	}
	onDisk, err := j.onDisk(disk, history)
	if covering == nil {
		return append(moves, onDisk...), err
	}
	for _, move := range onDisk {
		if len(moves) == 0 && !move.After.HoldsSame(disk) {
			moves = append(moves, *covering) // It changes nothing, and tells that a save is due.
		}
		if mode := move.After.Mode; move.After.Kind == disk.Kind && mode != disk.Mode {
			move.After = disk
			move.After.Mode = mode
			moves = append(moves, move)
		}
	}
	return moves, nil
}

// inBuffers returns the moves in unsaved buffers. Covering is an empty move in one that is based on the disk's text.
func (j Journal) inBuffers(
	disk checkpoint.Version, history []Entry,
) (moves []writer.Move, covering *writer.Move, _ error) {
	madeInBuffer := slices.ContainsFunc(history, func(e Entry) bool { return e.Origin == checkpoint.Unsaved })
	madeOnDisk := slices.ContainsFunc(history, func(e Entry) bool { return e.Origin != checkpoint.Unsaved })
	tangled := false
	for _, b := range j.Files.Buffers(history[0].Path) {
		if !b.Unsaved || disk.Kind == checkpoint.Link {
			continue
		}
		move := writer.InBuffer(b, disk, []byte(b.Text))
		if !b.Behind {
			covering = new(move)
		}
		after, err := j.takeBack(move.Before, history)
		switch {
		case err != nil && !errors.Is(err, errTangled):
			return nil, nil, err
		case (err != nil || after.Kind != checkpoint.File) && madeOnDisk && !b.Behind:
			return nil, nil, errTangled
		case err != nil || after.Kind != checkpoint.File:
			tangled = true // Unless it is another editor's, which never had the edit.
		case !after.HoldsSame(move.Before):
			move.After = move.Before.With(after.Content)
			moves = append(moves, move)
		}
	}
	if tangled && madeInBuffer && len(moves) == 0 {
		return nil, nil, errTangled
	}
	return moves, covering, nil
}

func (j Journal) onDisk(disk checkpoint.Version, history []Entry) ([]writer.Move, error) {
	after, err := j.takeBack(disk, history)
	if err != nil || after.Same(disk) {
		return nil, err
	}
	change := checkpoint.Change{Path: history[0].Path, Origin: checkpoint.Exact, Before: disk, After: after}
	return []writer.Move{{Change: change}}, nil
}
