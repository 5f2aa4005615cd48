// Package sandbox confines a program on Linux, with bubblewrap. Mounts decide what it reads and writes,
// namespaces and Landlock what it connects to, and a guard keeps it from making what is protected.
package sandbox

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"path/filepath"
	"slices"
)

// Box tells what a program may do. All paths are absolute, and of two that cover a file the longer one counts.
type Box struct {
	// Dir is the workspace. It is writable, but for what configures git.
	Dir string
	// Home is not writable, wherever it lies.
	Home string
	// Path is the PATH on which bubblewrap, nsenter and git are looked for.
	Path string
	// ReadOnly takes the workspace out of what is writable.
	ReadOnly bool
	// Loose makes all writable that is not protected or hidden. Without Shared, the network is the person's.
	Loose bool
	// Nests tells that the program starts a sandbox of its own. It then has no named Unix sockets.
	Nests bool

	// Writable is skipped where it does not exist.
	Writable []string
	// Caches are writable too, but what is written lands in a layer of Shared's.
	Caches []string
	// Protected can be neither changed nor made. Hidden cannot be read either.
	Protected, Hidden []string
	// ProtectedName tells whether a path in the workspace, given from there, is protected too. It may be nil.
	ProtectedName func(path string) bool
	// Scratch folders start empty, and what is written there is lost.
	Scratch []string
	// Shown can be read although it lies in what is hidden, or directly in a scratch folder.
	Shown []string
	// Replaced are files that have this content in the box. What is written to them is lost.
	Replaced map[string][]byte
	// StandIns is Replaced for files that cannot be written.
	StandIns map[string][]byte
	// Unreadable are resolved paths whose files look as they are, but cannot be read. The guard alone sees to that,
	// which slows each open and is less sure than hiding them.
	Unreadable []string

	// Shared is the session's loopback. Without it the program has one to itself.
	Shared *Shared
	// Observer hears what the program does. It may be nil.
	Observer Observer
}

// Observer follows the programs of a box. Its methods are called from any goroutine, and must not wait.
type Observer interface {
	// Starts returns the environment of a program that starts. Where the box has Shared, it is given
	// the program's temporary folder, and a listener on its loopback to serve a proxy on.
	Starts(env []string, temporary string, proxy net.Listener) []string
	// Blocked tells of a path that the program tried to change and may not.
	Blocked(path string)
	// Withheld tells of an unreadable file that it tried to read.
	Withheld(path string)
	// Listens tells of a server that starts.
	Listens(address netip.AddrPort)
	// Ended tells that nothing of the program runs any more.
	Ended()
}

// Check tells why programs cannot be confined to the box, or returns nil.
func (b Box) Check() error {
	if err := b.probe(); err != nil {
		return err
	}
	if !b.ReadOnly && !b.Loose && within(b.Dir, resolve(b.Home)) {
		return errors.New("this folder holds your home folder, with its shell and git settings; " +
			"work in a project's folder")
	}
	for _, path := range b.Hidden {
		if within(resolve(path), b.Dir) {
			return fmt.Errorf("commands may not see %s, which holds this folder", path)
		}
	}
	return nil
}

// program finds one that runs outside the box, so it passes over the folders where a command could have put it.
func (b Box) program(name string) (string, bool) {
	for _, dir := range append(filepath.SplitList(b.Path), "/usr/bin") {
		file, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && filepath.IsAbs(dir) && !b.mayWrite(dir, resolve(dir), resolve(file)) {
			return file, true
		}
	}
	return "", false
}

// mayWrite tells whether a command could have written to any of the paths.
func (b Box) mayWrite(paths ...string) bool {
	var places []string
	if !within(b.Dir, resolve(b.Home)) { // There, no confined command writes.
		places = append(places, b.Dir)
	}
	for _, dir := range b.Writable {
		places = append(places, resolve(dir))
	}
	return slices.ContainsFunc(places, func(place string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return within(place, path) })
	})
}

// within reports whether path is dir or lies below it.
func within(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && dir != "" && filepath.IsLocal(rest)
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// resolveFolder is resolve for all but a path's last name.
func resolveFolder(path string) string {
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}
