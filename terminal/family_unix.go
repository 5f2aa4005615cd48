//go:build unix

package terminal

import (
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// family is a child with all that it starts. It is the id of the child's Unix session. A process
// group would be too narrow: `timeout` and shells with job control make groups of their own.
type family int

// survives tells whether the family outlives its first process. If that one's id
// is in use again, the session is long gone, and its id is a stranger's.
func (f family) survives() bool {
	members := sessionMembers(int(f))
	return len(members) > 0 && !slices.Contains(members, int(f))
}

func (f family) hasMembers() bool { return len(sessionMembers(int(f))) > 0 }

func (f family) size() int { return len(withDescendants(sessionMembers(int(f)), children())) }

func (f family) end(force bool) {
	signals := []syscall.Signal{syscall.SIGTERM, syscall.SIGCONT}
	if force {
		signals = []syscall.Signal{syscall.SIGKILL}
	}
	// By group, so that a process that forks meanwhile does not slip through.
	groups := map[int]bool{int(f): true}
	for _, pid := range withDescendants(sessionMembers(int(f)), children()) {
		if group, err := syscall.Getpgid(pid); err == nil && group > 1 {
			groups[group] = true
		}
	}
	for group := range groups {
		for _, signal := range signals {
			_ = syscall.Kill(-group, signal)
		}
	}
}

// withDescendants adds the descendants of some processes, and removes them from below. That finds those with a
// session of their own, as hosted agents' commands have. A daemon has also left its parent, and so is spared.
func withDescendants(pids []int, below map[int][]int) []int {
	for i := 0; i < len(pids); i++ {
		pids = append(pids, below[pids[i]]...)
		delete(below, pids[i])
	}
	return pids
}

// straysOf returns the sessions whose first process has a child's mark, and no longer descends from it.
func straysOf(f family, mark string) (strays []family) {
	members, below := sessionMembers(int(f)), children()
	tied := withDescendants(members, below)
	for _, pids := range below {
		for _, pid := range pids {
			id, err := unix.Getsid(pid)
			leadsSession := err == nil && id == pid
			if leadsSession && !slices.Contains(tied, pid) && slices.Contains(EnvironmentOf(pid), mark) {
				strays = append(strays, family(pid))
			}
		}
	}
	return strays
}
