//go:build unix

package daemon

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// shortTempDir is not os.TempDir, which may be long.
func shortTempDir() string { return "/tmp" }

// makePrivate closes a folder to other users, and refuses one that another has put in its place.
func makePrivate(dir string) error {
	for _, stat := range []func(string) (os.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(dir)
		if err != nil {
			return err
		}
		if owner, ok := info.Sys().(*syscall.Stat_t); !ok || int(owner.Uid) != os.Geteuid() {
			return fmt.Errorf("%s belongs to another user", dir)
		}
	}
	return os.Chmod(dir, 0o700)
}

// peerProcess returns the id of the process at the other end, or an error unless it is this user's.
func peerProcess(conn *net.UnixConn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var uid int
	if controlErr := raw.Control(func(fd uintptr) { pid, uid, err = credentials(int(fd)) }); controlErr != nil {
		return 0, controlErr
	}
	if err == nil && uid != os.Geteuid() {
		err = fmt.Errorf("its other end belongs to user %d", uid)
	}
	return pid, err
}

func startDetached(cmd *exec.Cmd) error {
	// A pipe or a lock that this process inherited would stay open for the daemon's life.
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}
