package writer

import (
	"errors"
	"io/fs"
	"os"

	"agentls/internal/base/wholefile"
	"agentls/session/checkpoint"
)

// replace puts a step's After in the place of what is there now.
func replace(step Move, now checkpoint.Version, takingBack bool) error {
	switch {
	case now.Kind == checkpoint.Absent && step.After.Kind == checkpoint.Absent:
		return nil
	case step.After.Kind == checkpoint.Absent:
		return os.Remove(step.Path)
	case now.Kind == checkpoint.Absent:
		return create(step)
	case !now.HoldsSame(step.After):
		err := wholefile.Write(step.Path, step.After.Content, 0o600)
		if err != nil && takingBack { // A full disk has no room for the copy that stands in meanwhile.
			err = wholefile.WriteInPlace(step.Path, step.After.Content)
		}
		if err != nil {
			return err
		}
	}
	return setMode(step)
}

// create makes a file, a link or a folder. One with a mode of its own starts out private, since it may hold secrets.
func create(step Move) (err error) {
	perm := fs.FileMode(0o700)
	if step.Fresh {
		perm = fs.ModePerm
	}
	switch step.After.Kind {
	case checkpoint.Link:
		return os.Symlink(string(step.After.Content), step.Path)
	case checkpoint.Folder:
		err = os.Mkdir(step.Path, perm)
	default:
		err = wholefile.Create(step.Path, step.After.Content, perm&0o666)
	}
	if step.After.Kind == checkpoint.Folder && errors.Is(err, fs.ErrExist) {
		return nil // A write of another file in it was quicker.
	}
	if err != nil {
		return err
	}
	if err := setMode(step); err != nil {
		return errors.Join(err, os.Remove(step.Path))
	}
	return nil
}

// setMode leaves a mode that is right alone, since only a file's owner may set it.
func setMode(step Move) error {
	if step.Fresh || step.After.Kind == checkpoint.Link || modeOf(step.Path) == step.After.Mode {
		return nil
	}
	return os.Chmod(step.Path, step.After.Mode)
}

func modeOf(path string) fs.FileMode {
	info, err := os.Lstat(path)
	if err != nil {
		return 0
	}
	return checkpoint.NewVersion(info.Mode(), nil).Mode
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isEmpty(folder string) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && len(entries) == 0
}
