//go:build unix

package checkpoint

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// readFlags hold if a file has become a link or a pipe since it was looked at.
const readFlags = os.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK

// handle is an open folder, in which a look at a name need not walk the whole path.
type handle int

func openFolder(path string) (handle, error) {
	for {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return handle(fd), err
		}
	}
}

func (h handle) close() { _ = unix.Close(int(h)) }

func (h handle) stamp(name string) (stamp, error) {
	var info unix.Stat_t
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(int(h), name, &info, unix.AT_SYMLINK_NOFOLLOW)
	}
	return stamp{
		modified: info.Mtim.Nano(), changed: info.Ctim.Nano(),
		size: info.Size, inode: info.Ino, mode: fileMode(uint64(info.Mode)),
	}, err
}

func fileMode(raw uint64) fs.FileMode {
	mode := fs.FileMode(raw & 0o777)
	for i, special := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if raw&(unix.S_ISVTX<<i) != 0 {
			mode |= special
		}
	}
	switch raw & unix.S_IFMT {
	case unix.S_IFREG:
		return mode
	case unix.S_IFDIR:
		return mode | fs.ModeDir
	case unix.S_IFLNK:
		return mode | fs.ModeSymlink
	}
	return mode | fs.ModeIrregular
}
