package daemon

import (
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

func credentials(fd int) (pid, uid int, err error) {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	return int(peer.Pid), int(peer.Uid), nil
}

func inspect(pid int) (info process, running bool) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return info, false
	}
	stat, err := proc.Stat()
	return process{parent: stat.PPID, leader: stat.Session}, err == nil && stat.State != "Z"
}
