package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"agentls/terminal/sandbox/inside"
)

// caller is a confined thread that waits in a system call.
type caller int

func (c caller) proc(name string) string { return "/proc/" + strconv.Itoa(int(c)) + "/" + name }

// read copies from the caller's memory, up to the end of what is mapped.
func (c caller) read(address uint64, buffer []byte) ([]byte, error) {
	local := unix.Iovec{Base: &buffer[0]}
	local.SetLen(len(buffer))
	// The kernel copies whole pieces only, so the first ends with its page.
	first := min(len(buffer), os.Getpagesize()-int(address%uint64(os.Getpagesize())))
	remote := []unix.RemoteIovec{
		{Base: uintptr(address), Len: first},
		{Base: uintptr(address) + uintptr(first), Len: len(buffer) - first},
	}
	n, err := unix.ProcessVMReadv(int(c), []unix.Iovec{local}, remote, 0)
	return buffer[:max(n, 0)], err
}

// word reads a number. What cannot be read has all bits set.
func (c caller) word(address uint64) uint64 {
	if data, _ := c.read(address, make([]byte, 8)); len(data) == 8 {
		return binary.NativeEndian.Uint64(data)
	}
	return ^uint64(0)
}

// path returns the absolute path, without links, that an argument means to the caller.
func (c caller) path(argument inside.Path, arguments [6]uint64) (string, error) {
	data, err := c.read(arguments[argument.Argument], make([]byte, unix.PathMax))
	if err != nil {
		return "", err
	}
	written, _, _ := bytes.Cut(data, []byte{0})
	start := "/"
	switch {
	case bytes.HasPrefix(written, []byte("/")):
	case !argument.At || int32(arguments[argument.Argument-1]) == unix.AT_FDCWD:
		start, err = os.Readlink(c.proc("cwd"))
	default:
		start, err = c.nameOf(int(int32(arguments[argument.Argument-1])))
	}
	if err != nil {
		return "", err
	}
	return c.resolve(start, string(written), argument.Effect == inside.Opens || argument.Effect == inside.Reads)
}

// resolve follows links as the caller would, whose mounts are not ours.
func (c caller) resolve(at, rest string, followLast bool) (string, error) {
	const maxLinks = 40
	if !filepath.IsAbs(at) {
		return "", unix.ENOTDIR
	}
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		rest = strings.TrimLeft(rest, "/")
		next := filepath.Join(at, name)
		target, err := "", error(unix.EINVAL)
		if followLast || rest != "" {
			target, err = os.Readlink(c.outerName(next))
		}
		if err != nil {
			at = next
			continue
		}
		links++
		if links > maxLinks {
			return "", unix.ELOOP
		}
		rest = strings.TrimSuffix(target+"/"+rest, "/")
		if filepath.IsAbs(target) {
			at = "/"
		}
	}
	return at, nil
}

// outerName returns our name for one of the caller's paths.
func (c caller) outerName(path string) string {
	for _, self := range []string{"/proc/self", "/proc/thread-self"} {
		if holds(self, path) {
			return c.proc(path[len(self):])
		}
	}
	return c.proc("root") + path
}

func (c caller) has(path string) bool { return exists(c.outerName(path)) }

func (c caller) hasFolder(path string) bool {
	info, err := os.Lstat(c.outerName(path))
	return err == nil && info.IsDir()
}

// nameOf returns the path of one of the caller's descriptors.
func (c caller) nameOf(fd int) (string, error) {
	name, err := os.Readlink(c.proc("fd/" + strconv.Itoa(fd)))
	if !errors.Is(err, os.ErrPermission) {
		return name, err
	}
	// A program that forbids core dumps, as Codex does, closes that folder to its own user.
	copied, err := c.copyOf(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = unix.Close(copied) }()
	return os.Readlink("/proc/self/fd/" + strconv.Itoa(copied))
}

func (c caller) copyOf(fd int) (int, error) {
	thread, err := procfs.NewProc(int(c))
	if err != nil {
		return 0, err
	}
	status, err := thread.NewStatus()
	if err != nil {
		return 0, err
	}
	process, err := unix.PidfdOpen(status.TGID, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(process) }()
	return unix.PidfdGetfd(process, fd, 0)
}

// address returns where one of the caller's sockets is bound, if that is an address of IP.
func (c caller) address(fd int) (netip.AddrPort, bool) {
	copied, err := c.copyOf(fd)
	if err != nil {
		return netip.AddrPort{}, false
	}
	defer func() { _ = unix.Close(copied) }()
	bound, _ := unix.Getsockname(copied)
	switch address := bound.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(address.Addr), uint16(address.Port)), true
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(address.Addr).Unmap(), uint16(address.Port)), true
	}
	return netip.AddrPort{}, false
}
