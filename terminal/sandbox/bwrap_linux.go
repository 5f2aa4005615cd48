package sandbox

import (
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"agentls/terminal/sandbox/inside"
)

// starter makes a command into one that bubblewrap starts.
type starter struct{ cmd *exec.Cmd }

// pass gives the command a file, and returns its number there.
func (s starter) pass(file *os.File) string {
	s.cmd.ExtraFiles = append(s.cmd.ExtraFiles, file)
	return strconv.Itoa(2 + len(s.cmd.ExtraFiles))
}

// close closes this side's copies of those files.
func (s starter) close() {
	for _, file := range s.cmd.ExtraFiles {
		_ = file.Close()
	}
}

// selfPath is where the first file of link is found. The program's own path may be hidden, or gone since an upgrade.
const selfPath = "/proc/self/fd/3"

// link passes the two files that package inside expects, and returns this end of the socket.
func (s starter) link() (*os.File, error) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	s.pass(self)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	s.pass(os.NewFile(uintptr(pair[1]), "link"))
	return os.NewFile(uintptr(pair[0]), "link"), nil
}

// arguments returns bubblewrap with its options.
//
// It needs no --new-session, as the command has no terminal. It must not have that or
// --die-with-parent: what a command leaves in the background is found and ended by its session.
func (s starter) arguments(b Box, plan *plan) ([]string, error) {
	bwrap, _ := b.program("bwrap")
	args := []string{bwrap, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"}
	args = append(args, "--chdir", s.cmd.Dir)
	if b.Shared == nil && !b.Loose {
		args = append(args, "--unshare-net")
	}
	if b.Nests && os.Geteuid() == 0 {
		args = append(args, "--cap-add", "CAP_SETFCAP") // Without it, root cannot be mapped into a user namespace.
	}
	args = append(args, plan.arguments()...)
	files := map[string][]byte{}
	maps.Copy(files, b.Replaced)
	maps.Copy(files, b.StandIns)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fd, err := s.passContent(files[path])
		if err != nil {
			return nil, err
		}
		_, fixed := b.StandIns[path]
		switch {
		case fixed:
			args = append(args, "--ro-bind-data", fd, resolve(path))
		case plan.at(resolveFolder(path)) == scratch: // There it is a plain file, which a rename can replace.
			args = append(args, "--perms", "0600", "--file", fd, resolveFolder(path))
		default:
			args = append(args, "--bind-data", fd, resolve(path))
		}
	}
	return args, nil
}

func (s starter) passContent(content []byte) (string, error) {
	fd, err := unix.MemfdCreate("content", unix.MFD_CLOEXEC)
	if err != nil {
		return "", err
	}
	file := os.NewFile(uintptr(fd), "content")
	_, err = file.WriteAt(content, 0)
	return s.pass(file), err
}

// wrap has bubblewrap start this program's own last stage, which then becomes the command.
func (s starter) wrap(b Box, args []string) {
	cmd := s.cmd
	options := ""
	if b.Nests {
		options += inside.Nests
	}
	if len(b.Unreadable) > 0 {
		options += inside.GuardReads
	}
	for _, entry := range cmd.Env {
		if name, value, _ := strings.Cut(entry, "="); steersLoader(entry) {
			args = append(args, "--setenv", name, value)
		}
	}
	cmd.Env = slices.DeleteFunc(slices.Clone(cmd.Env), steersLoader)
	cmd.Args = slices.Concat(args, []string{"--", selfPath, inside.Stage, options, cmd.Path}, cmd.Args[1:])
	cmd.Path = args[0]
}

// steersLoader tells whether a variable could have a program outside the box load code from the workspace.
func steersLoader(entry string) bool { return strings.HasPrefix(entry, "LD_") }

// receive takes one message of package inside: an errno, and a descriptor or -1.
func receive(link *os.File) (fd int, err error) {
	errno, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	var n, controlSize int
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		n, controlSize, _, _, err = unix.Recvmsg(int(link.Fd()), errno, control, unix.MSG_CMSG_CLOEXEC)
	}
	switch {
	case err != nil:
		return -1, err
	case n == 0:
		return -1, io.ErrUnexpectedEOF
	case errno[0] != 0:
		return -1, unix.Errno(errno[0])
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlSize])
	if len(messages) == 0 {
		return -1, err
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return -1, err
	}
	return fds[0], nil
}
