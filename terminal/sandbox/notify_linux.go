package sandbox

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notification struct {
		id                   uint64
		thread, _            uint32
		number, architecture uint32
		_                    uint64
		arguments            [6]uint64
	}
	response struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// serve takes the filter's descriptor from the last stage, and answers until the box is empty.
func (g *guard) serve(link *os.File) {
	fd, err := receive(link)
	_ = link.Close()
	if err != nil {
		return // The stage has said why.
	}
	defer func() { _ = unix.Close(fd) }()
	// From Linux 6.6 on, this hands the processor straight to the guard and back.
	_ = unix.IoctlSetInt(fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for waitFor(fd) {
		var n notification
		if ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
			continue // The caller was interrupted.
		}
		answer := response{id: n.id, errno: -int32(g.judge(n))}
		if answer.errno == 0 {
			answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		_ = ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
	}
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
	return errno
}

// waitFor reports whether a call waits, or else that none will come.
func waitFor(fd int) bool {
	events := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(events, -1); !errors.Is(err, unix.EINTR) {
			return events[0].Revents&(unix.POLLHUP|unix.POLLNVAL) == 0
		}
	}
}
