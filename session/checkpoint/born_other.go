//go:build !linux && !darwin

package checkpoint

import "time"

// born does not know. Windows gives a new file the time of one that had its name a moment before.
func born(string) (time.Time, bool) { return time.Time{}, false }
