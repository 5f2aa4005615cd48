package daemon

import (
	"bytes"
	"fmt"
	"os"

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
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return info, false
	}
	var state string
	var group int
	// The program's name, in parentheses, may hold anything.
	afterName := string(stat[bytes.LastIndexByte(stat, ')')+1:])
	_, err = fmt.Sscan(afterName, &state, &info.parent, &group, &info.leader)
	return info, err == nil && state != "Z"
}
