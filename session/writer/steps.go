package writer

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"agentls/session/checkpoint"
	"agentls/session/workspace"
)

// withFolders returns the moves in order of path, with those that make the folders which they need.
// It fails if something that no move removes is in the way.
func withFolders(files *workspace.Workspace, moves []Move) ([]Move, error) {
	onDisk := map[string]Move{}
	var inBuffers []Move
	for _, move := range moves {
		if move.Buffer != nil {
			inBuffers = append(inBuffers, move)
		} else {
			onDisk[move.Path] = move
		}
	}
	for _, move := range moves {
		if move.Buffer != nil || move.After.Kind == checkpoint.Absent {
			continue
		}
		if err := addParents(files, onDisk, move.Path); err != nil {
			return nil, pathError{files.Display(move.Path), err}
		}
		if err := checkEmptied(files, onDisk, move); err != nil {
			return nil, pathError{files.Display(move.Path), err}
		}
	}
	var ordered []Move
	for _, path := range slices.Sorted(maps.Keys(onDisk)) {
		if move := onDisk[path]; !move.Before.Same(move.After) {
			ordered = append(ordered, move)
		}
	}
	return append(ordered, inBuffers...), nil
}

func addParents(files *workspace.Workspace, planned map[string]Move, path string) error {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		move, isPlanned := planned[dir]
		if !isPlanned {
			now, err := checkpoint.Read(dir)
			if err != nil {
				return err
			}
			move = Move{Change: checkpoint.Change{Path: dir, Origin: checkpoint.Exact, Before: now, After: now}}
		}
		switch {
		case move.After.Kind == checkpoint.Folder:
			return nil
		case move.After.Kind != checkpoint.Absent:
			return fmt.Errorf("%w: %s is not a folder", ErrConflict, files.Display(dir))
		case workspace.Holds(dir, files.Root()):
			return fmt.Errorf("the folder %s is gone; it may have been renamed", files.Root())
		case move.Before.Kind == checkpoint.Folder:
			move.After = move.Before
		default:
			move.After = checkpoint.Version{Kind: checkpoint.Folder, Mode: fs.ModePerm}
			move.Fresh = true
		}
		planned[dir] = move
	}
	return nil
}

// checkEmptied fails if a folder is to give way to a file, and holds something that stays.
func checkEmptied(files *workspace.Workspace, planned map[string]Move, move Move) error {
	if move.Before.Kind != checkpoint.Folder || move.After.Kind == checkpoint.Folder {
		return nil
	}
	return filepath.WalkDir(move.Path, func(path string, _ fs.DirEntry, err error) error {
		inner, isPlanned := planned[path]
		stays := !isPlanned || inner.After.Kind != checkpoint.Absent
		if err == nil && path != move.Path && stays {
			return inTheWay(files.Display(path))
		}
		return err
	})
}

// inTheWay is the conflict with a file in a folder that is to go.
type inTheWay string

func (i inTheWay) Error() string { return "it is a folder that holds " + string(i) }
func (inTheWay) Unwrap() error   { return ErrConflict }

// pathError names the file of a move that failed.
type pathError struct {
	name  string
	cause error
}

func (e pathError) Error() string { return "cannot change " + e.name + ": " + plain(e.cause).Error() }
func (e pathError) Unwrap() error { return e.cause }

// plain leaves out the long path that the system's errors have.
func plain(err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped one has words of its own around it.
		return pathErr.Err
	}
	return err
}

// stepsOf splits moves into steps that remove, create or alter one thing, in an order that works.
// Buffers with unsaved changes come last, since what is done to them cannot be taken back after a kill.
func stepsOf(moves []Move) []Move {
	var unlocking, removing, making, locking, inBuffers []Move
	step := func(path string, before, after checkpoint.Version) Move {
		return Move{Change: checkpoint.Change{Path: path, Before: before, After: after}}
	}
	for _, move := range moves {
		if move.Buffer != nil {
			inBuffers = append(inBuffers, move)
			continue
		}
		was, will := move.Before.Kind, move.After.Kind
		rewrites := was == checkpoint.File && will == checkpoint.File && !move.Before.HoldsSame(move.After)
		if open := unlocked(move.Before, rewrites); !open.Same(move.Before) {
			unlocking = append(unlocking, step(move.Path, move.Before, open))
			move.Before = open
		}
		if open := unlocked(move.After, rewrites); !open.Same(move.After) {
			locking = append(locking, step(move.Path, open, move.After))
			move.After = open
		}
		if was == checkpoint.Link || was != checkpoint.Absent && was != will {
			removing = append(removing, step(move.Path, move.Before, checkpoint.Version{}))
			move.Before = checkpoint.Version{}
		}
		if !move.Before.Same(move.After) {
			making = append(making, move)
		}
	}
	slices.Reverse(removing)
	slices.Reverse(locking)
	return slices.Concat(unlocking, removing, making, locking, inBuffers)
}

// unlocked returns a version with the permissions that it takes to work in a folder, or to rewrite a file.
func unlocked(v checkpoint.Version, rewrites bool) checkpoint.Version {
	if v.Kind == checkpoint.Folder {
		v.Mode |= 0o700
	} else if rewrites && v.Mode&0o222 == 0 {
		v.Mode |= 0o200
	}
	return v
}

func (m Move) removesFolder() bool {
	return m.Before.Kind == checkpoint.Folder && m.After.Kind == checkpoint.Absent
}
