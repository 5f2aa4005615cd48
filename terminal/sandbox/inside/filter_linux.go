package inside

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's seccomp_data.
const (
	numberAt       = 0
	architectureAt = 4
	argumentsAt    = 16
)

const (
	allow  = unix.SECCOMP_RET_ALLOW
	notify = unix.SECCOMP_RET_USER_NOTIF
	refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

// filterCalls installs the seccomp filter, and returns the descriptor on which the guarded calls arrive.
func filterCalls(unixSockets, reads bool) (int, error) {
	if architecture == 0 {
		return 0, errors.New("there is no filter of system calls for this processor")
	}
	const x32 = 0x40000000
	filter := slices.Concat([]unix.SockFilter{
		load(architectureAt), jump(unix.BPF_JEQ, architecture, 1, 0), answer(absent),
		load(numberAt), jump(unix.BPF_JGE, x32, 0, 1), answer(absent),
	},
		on(unix.SYS_IO_URING_SETUP, answer(absent)), // It makes sockets and files unseen.
		socketFilter(unixSockets), guardFilter(reads), []unix.SockFilter{answer(allow)})

	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	install := func(flags uintptr) (uintptr, unix.Errno) {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
			uintptr(unsafe.Pointer(&program)))
		return fd, errno
	}
	// The second flag keeps signals from interrupting a call that the guard is looking at. It came with Linux 5.19.
	fd, errno := install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL {
		fd, errno = install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	if errno != 0 {
		return 0, fmt.Errorf("seccomp: %w", errno)
	}
	return int(fd), nil
}

// socketFilter refuses the sockets that a network namespace does not hold: those to a virtual
// machine's host and, unless Landlock watches them, Unix sockets other than connected pairs.
func socketFilter(unixSockets bool) []unix.SockFilter {
	const socketType = 0xf
	unixVerdict := refuse
	if unixSockets {
		unixVerdict = allow
	}
	return slices.Concat(
		on(unix.SYS_SOCKET, loadArgument(0),
			jump(unix.BPF_JEQ, unix.AF_VSOCK, 0, 1), answer(refuse),
			jump(unix.BPF_JEQ, unix.AF_UNIX, 0, 1), answer(unixVerdict),
			answer(allow)),
		// One of a pair of datagram sockets can send to any address.
		on(unix.SYS_SOCKETPAIR, loadArgument(1),
			unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketType},
			jump(unix.BPF_JEQ, unix.SOCK_STREAM, 2, 0),
			jump(unix.BPF_JEQ, unix.SOCK_SEQPACKET, 1, 0), answer(unixVerdict),
			answer(allow)))
}

// guardFilter sends the guarded calls to the server. Unless reads is set, opening a file only to read it is not one.
func guardFilter(reads bool) (filter []unix.SockFilter) {
	for _, call := range Calls() {
		steps := []unix.SockFilter{answer(notify)}
		if call.Flags != 0 && !reads {
			steps = []unix.SockFilter{
				loadArgument(call.Flags), jump(unix.BPF_JSET, WriteFlags, 0, 1), answer(notify), answer(allow),
			}
		}
		filter = append(filter, on(call.Number, steps...)...)
	}
	return filter
}

// on takes the steps for one call. They must end in an answer.
func on(call uint32, steps ...unix.SockFilter) []unix.SockFilter {
	return append([]unix.SockFilter{jump(unix.BPF_JEQ, call, 0, uint8(len(steps)))}, steps...)
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func loadArgument(index int) unix.SockFilter { return load(argumentsAt + 8*uint32(index)) }

// jump skips one number of instructions if the test holds, and another if not.
func jump(test uint16, value uint32, then, otherwise uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: then, Jf: otherwise}
}

func answer(verdict uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict}
}
