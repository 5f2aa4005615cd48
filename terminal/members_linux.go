package terminal

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// sessionMembers returns the processes of a session that have not ended.
func sessionMembers(session int) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if id, err := unix.Getsid(pid); err != nil || id != session {
			continue
		}
		// A container's first process may never collect an orphan's zombie.
		if stat, err := os.ReadFile("/proc/" + entry.Name() + "/stat"); err == nil && !bytes.Contains(stat, []byte(") Z ")) {
			pids = append(pids, pid)
		}
	}
	return pids
}
