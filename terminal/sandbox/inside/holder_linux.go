package inside

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The holder's requests. Each is one message of words that end in NUL. Its answer is one byte,
// an errno, with a descriptor if the request makes one.
const (
	// Socket makes a TCP socket of a family, in the shared network.
	Socket = "socket"
	// Overlay takes a cache and a folder with "upper", "work" and "merged" in it, and mounts the overlay.
	Overlay = "overlay"
	// Refresh takes overlays, and has them forget what they know of the caches below them.
	Refresh = "refresh"
)

// hold keeps the namespaces alive, and answers the server's requests until the server ends in any way.
// Only a process in the namespaces can do these things.
func hold(temporary string) {
	defer func() { _ = os.RemoveAll(temporary) }()
	buffer := make([]byte, 64<<10)
	for {
		n, err := unix.Read(linkFD, buffer)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return
		}
		words := strings.Split(string(buffer[:n]), "\x00")
		switch words[0] {
		case Socket:
			family, _ := strconv.Atoi(words[1])
			fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
			reply(fd, err)
		case Overlay:
			reply(-1, overlay(words[1], words[2]))
		case Refresh:
			for _, merged := range words[1:] {
				_ = unix.Mount("", merged, "", unix.MS_REMOUNT|overlayFlags, "") // At worst it misses a newer entry.
			}
			reply(-1, nil)
		}
	}
}

const overlayFlags = unix.MS_NOSUID | unix.MS_NODEV

func overlay(cache, dir string) error {
	escape := strings.NewReplacer(`\`, `\\`, ",", `\,`, ":", `\:`).Replace
	options := "userxattr,lowerdir=" + escape(cache)
	options += ",upperdir=" + escape(dir) + "/upper,workdir=" + escape(dir) + "/work"
	return unix.Mount("overlay", dir+"/merged", "overlay", overlayFlags, options)
}

func reply(fd int, err error) {
	var rights []byte
	if fd >= 0 {
		rights = unix.UnixRights(fd)
		defer func() { _ = unix.Close(fd) }()
	}
	errno, _ := errors.AsType[unix.Errno](err)
	_ = unix.Sendmsg(linkFD, []byte{byte(errno)}, rights, nil, 0)
}
