package terminal

import (
	"strings"

	"golang.org/x/sys/unix"
)

// sessionMembers returns the processes of a session that have not ended.
func sessionMembers(session int) (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range processes {
		pid := int(processes[i].Proc.P_pid)
		// Getsid fails for a zombie, and takes 0 for this process.
		if id, err := unix.Getsid(pid); err == nil && id == session && pid != 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

// children returns all processes by their parents.
func children() map[int][]int {
	all := map[int][]int{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range processes {
		parent := int(processes[i].Eproc.Ppid)
		all[parent] = append(all[parent], int(processes[i].Proc.P_pid))
	}
	return all
}

// EnvironmentOf returns what a process was started with, after its arguments, or nothing for another user's.
func EnvironmentOf(pid int) []string {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(data), "\x00")
}
