package inside

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// As its first argument, one of these makes any program that links this package a part of the sandbox.
const (
	// Stage is followed by a word with its options, and the command.
	Stage = "--agentls-sandbox-stage"
	// Holder is followed by the folder to remove at the end.
	Holder = "--agentls-sandbox-holder"
)

// The stage's options.
const (
	// Nests is for a command that starts a sandbox of its own.
	Nests = "+nests"
	// GuardReads has the guard see each file that is opened.
	GuardReads = "+reads"
)

// The descriptors that both parts are started with.
const (
	selfFD = 3 // This program.
	linkFD = 4 // A socket to the server.
)

func init() {
	if len(os.Args) < 3 {
		return
	}
	switch os.Args[1] {
	case Stage:
		fmt.Fprintln(os.Stderr, "agentls: cannot confine the command:", stage(os.Args[2], os.Args[3:]))
		os.Exit(126)
	case Holder:
		hold(os.Args[2])
		unix.Exit(0) // Under the race detector, os.Exit would linger for a second.
	}
}

// stage shuts off the sockets outside, puts the command under the server's guard, and becomes it.
// Bubblewrap cannot do the first, since a read-only mount does not stop connect.
func stage(options string, command []string) error {
	unix.CloseOnExec(selfFD)
	unix.CloseOnExec(linkFD)
	// Landlock forbids mounting, which a nested sandbox needs.
	unixSockets := !strings.Contains(options, Nests) && keepToOwnSockets() == nil
	guard, err := filterCalls(unixSockets, strings.Contains(options, GuardReads))
	if err != nil {
		return err
	}
	if err := unix.Sendmsg(linkFD, []byte{0}, unix.UnixRights(guard), nil, 0); err != nil {
		return err
	}
	return unix.Exec(command[0], command, os.Environ())
}

// keepToOwnSockets lets the command connect only to Unix sockets that were made in the box.
// It fails on a kernel whose Landlock is older than version 9.
func keepToOwnSockets() error {
	attr := unix.LandlockRulesetAttr{
		Handled_access_fs: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX | unix.LANDLOCK_ACCESS_FS_REFER,
		Scoped:            unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET,
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	// Any ruleset forbids moving a file to another folder, unless a rule allows it. Exec closes both descriptors.
	root, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: unix.LANDLOCK_ACCESS_FS_REFER, Parent_fd: int32(root)}
	_, _, errno = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE,
		ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
