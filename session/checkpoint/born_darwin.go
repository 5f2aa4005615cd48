package checkpoint

import (
	"time"

	"golang.org/x/sys/unix"
)

// born returns when a file was made, under whatever name, if the file system knows.
func born(path string) (time.Time, bool) {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	return time.Unix(info.Btim.Unix()), err == nil && info.Btim.Sec > 0
}
