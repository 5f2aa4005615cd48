package terminal

import (
	"fmt"
	"slices"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Listening returns the TCP ports on which each process, or what it has started, listens now.
// It takes all at once, since the kernel needs milliseconds to list its sockets. Those in a sandbox are not among them.
func Listening(processes []*Process) map[*Process][]int {
	proc, err := procfs.NewDefaultFS()
	if err != nil || len(processes) == 0 {
		return nil
	}
	listeners := listenersIn(proc)
	ports := map[*Process][]int{}
	running, _ := proc.AllProcs() // What cannot be read has no ports to show.
	for _, member := range running {
		session, err := unix.Getsid(member.PID)
		i := slices.IndexFunc(processes, func(p *Process) bool { return p.family == family(session) })
		if err != nil || i < 0 {
			continue
		}
		files, _ := member.FileDescriptorTargets()
		for _, file := range files {
			if port, listens := listeners[file]; listens {
				ports[processes[i]] = append(ports[processes[i]], port)
			}
		}
	}
	return ports
}

// listenersIn returns the ports of the sockets that listen, by what a descriptor of each links to.
func listenersIn(proc procfs.FS) map[string]int {
	v4, _ := proc.NetTCP()  //nolint:staticcheck // Its successor needs another library.
	v6, _ := proc.NetTCP6() //nolint:staticcheck // The same. A kernel may lack IPv6.
	listeners := map[string]int{}
	for _, socket := range slices.Concat(v4, v6) {
		if socket.St == unix.BPF_TCP_LISTEN {
			listeners[fmt.Sprintf("socket:[%d]", socket.Inode)] = int(socket.LocalPort)
		}
	}
	return listeners
}
