package sandbox

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// placeholder is an empty folder, which git does not show, for a read-only mount to stand on.
// Removing it would lift that mount in every box, so each holds a shared lock and the last removes it.
type placeholder struct{ folder *os.File }

func holdPlace(path string) (placeholder, error) {
	var err error
	for range 10 { // Another box may be removing it just now.
		if err = os.Mkdir(path, placeholderMode); err != nil && !errors.Is(err, fs.ErrExist) {
			break
		}
		var folder *os.File
		if folder, err = os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0); err != nil {
			continue
		}
		if err = unix.Flock(int(folder.Fd()), unix.LOCK_SH); err == nil {
			if (placeholder{folder}).stands() {
				return placeholder{folder}, nil
			}
			err = fs.ErrNotExist
		}
		_ = folder.Close()
	}
	return placeholder{}, err
}

// stands reports whether the folder is still the one at its path.
func (p placeholder) stands() bool {
	held, _ := p.folder.Stat()
	named, _ := os.Lstat(p.folder.Name())
	return os.SameFile(held, named)
}

func (p placeholder) release() {
	if unix.Flock(int(p.folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil && p.stands() {
		_ = unix.Rmdir(p.folder.Name()) // It stays if the person has put something in it.
	}
	_ = p.folder.Close()
}
