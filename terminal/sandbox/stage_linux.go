package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// stageArgument makes any program that links this package the last stage of a box.
const stageArgument = "--agentls-sandbox-stage"

// The stage runs in init: on the main thread, and before the rest of the program has cost anything.
func init() {
	if len(os.Args) > 2 && os.Args[1] == stageArgument {
		fmt.Fprintln(os.Stderr, "agentls: cannot confine the command:", stage(os.Args[2:]))
		os.Exit(126)
	}
}

// stage shuts off the sockets outside, and becomes the command. Bubblewrap cannot: a read-only
// mount does not stop connect. Nor can it be done earlier, since Landlock forbids mounting.
func stage(command []string) error {
	unix.CloseOnExec(3)
	if err := filterCalls(keepToOwnSockets() == nil); err != nil {
		return err
	}
	return unix.Exec(command[0], command, os.Environ())
}

// keepToOwnSockets lets the command connect only to Unix sockets that were made in the box.
// It fails on a kernel whose Landlock is older than version 9.
func keepToOwnSockets() error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX | unix.LANDLOCK_ACCESS_FS_REFER}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	// Any ruleset forbids moving a file to another folder, unless a rule allows it. Exec closes both descriptors.
	root, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: unix.LANDLOCK_ACCESS_FS_REFER, Parent_fd: int32(root)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// filterCalls has seccomp refuse the sockets that a network namespace does not hold: those to a
// virtual machine's host and, unless Landlock watches them, Unix sockets other than connected pairs.
func filterCalls(unixSockets bool) error {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("there is no filter of system calls for %s", runtime.GOARCH)
	}
	const (
		number, architecture, firstArgument, secondArgument = 0, 4, 16, 24 // Offsets in seccomp_data.
		x32                                                 = 0x40000000
		socketType                                          = 0xf
	)
	refuse, absent := unix.SECCOMP_RET_ERRNO|uint32(unix.EPERM), unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)
	unixVerdict := refuse
	if unixSockets {
		unixVerdict = unix.SECCOMP_RET_ALLOW
	}
	filter := []unix.SockFilter{
		load(architecture), jump(unix.BPF_JEQ, arch, 1, 0), answer(absent),
		load(number), jump(unix.BPF_JGE, x32, 0, 1), answer(absent),
		jump(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, 0, 1), answer(absent), // It makes sockets unseen.

		jump(unix.BPF_JEQ, unix.SYS_SOCKET, 0, 6), load(firstArgument),
		jump(unix.BPF_JEQ, unix.AF_VSOCK, 0, 1), answer(refuse),
		jump(unix.BPF_JEQ, unix.AF_UNIX, 0, 1), answer(unixVerdict),
		answer(unix.SECCOMP_RET_ALLOW),

		// One of a pair of datagram sockets can send to any address.
		jump(unix.BPF_JEQ, unix.SYS_SOCKETPAIR, 0, 5), load(secondArgument), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketType},
		jump(unix.BPF_JEQ, unix.SOCK_STREAM, 2, 0), jump(unix.BPF_JEQ, unix.SOCK_SEQPACKET, 1, 0), answer(unixVerdict),
		answer(unix.SECCOMP_RET_ALLOW),
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("seccomp: %w", errno)
	}
	return nil
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// jump skips one number of instructions if the test holds, and another if not.
func jump(test uint16, value uint32, then, otherwise uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: then, Jf: otherwise}
}

func answer(verdict uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict}
}
