package terminal

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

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
		stat, err := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if err == nil && !bytes.Contains(stat, []byte(") Z ")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// children returns all processes by their parents.
func children() map[int][]int {
	all := map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // The pattern is well-formed.
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // It may have ended since.
		var parent int
		afterName := string(stat[bytes.LastIndexByte(stat, ')')+1:])
		if _, err := fmt.Sscanf(afterName, " %c %d", new(rune), &parent); err == nil {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			all[parent] = append(all[parent], pid)
		}
	}
	return all
}

// EnvironmentOf returns what a process was started with, or nothing for another user's.
func EnvironmentOf(pid int) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return strings.Split(string(data), "\x00")
}
