package daemon

import "golang.org/x/sys/unix"

func credentials(fd int) (pid, uid int, err error) {
	peer, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, _ = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID) // 0 if it has left
	return pid, int(peer.Uid), nil
}

func inspect(pid int) (info process, running bool) {
	const zombie = 5 // SZOMB
	kernel, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return info, false
	}
	leader, _ := unix.Getsid(pid)
	return process{parent: int(kernel.Eproc.Ppid), leader: max(0, leader)}, kernel.Proc.P_stat != zombie
}
