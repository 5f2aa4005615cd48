package checkpoint

import (
	"time"

	"golang.org/x/sys/unix"
)

// born returns when a file was made, under whatever name, if the file system knows.
func born(path string) (time.Time, bool) {
	var info unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &info)
	known := err == nil && info.Mask&unix.STATX_BTIME != 0 && info.Btime.Sec > 0
	return time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)), known
}
