// Package sandbox confines a command on Linux, with bubblewrap. The command reads what
// its user can, writes only where it is let, and reaches no network, process or socket outside.
package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Box tells what a command may do with files. All paths are absolute, and of two
// that cover a file the longer one counts.
type Box struct {
	// Dir is the workspace. It is writable, but for what configures git.
	Dir string
	// Home is not writable, wherever it lies.
	Home string
	// Path is the PATH on which bubblewrap and git are looked for.
	Path string
	// Writable, ReadOnly and Hidden are skipped where they do not exist.
	Writable, ReadOnly, Hidden []string
	// Reserved can be neither changed nor made.
	Reserved []string
	// Shown can be read although it lies in what is hidden.
	Shown []string
}

// Check tells why commands cannot be confined to the box, or returns nil.
func (b Box) Check() error {
	if err := b.probe(); err != nil {
		return err
	}
	if within(b.Dir, resolve(b.Home)) {
		return errors.New("this folder holds your home folder, with its shell and git settings; work in a project's folder")
	}
	for _, path := range b.Hidden {
		if within(resolve(path), b.Dir) {
			return fmt.Errorf("commands may not see %s, which holds this folder", path)
		}
	}
	for _, path := range slices.Concat(b.Reserved, []string{filepath.Join(b.Dir, ".git")}) {
		if _, err := os.Readlink(path); err == nil && within(b.Dir, path) {
			return linkError(path)
		}
	}
	return nil
}

func linkError(path string) error {
	return fmt.Errorf("%s is a symbolic link, which a command could replace; put the real thing there", path)
}

// Hindered reports whether a failed command's output reads as if the sandbox had been in its way.
func Hindered(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc([]string{
		"read-only file system", "erofs", "resource busy", "permission denied", "eacces", "not permitted", "eperm",
		"unreachable", "enetunreach", "could not resolve", "name resolution", "eai_again", "enotfound", "dial tcp",
		"connection refused", "econnrefused", "failed to connect", "cannot connect", "bwrap:", "the sandbox cannot",
	}, func(sign string) bool { return strings.Contains(output, sign) })
}

// placeholderMode sets apart the empty folders that stand where a reserved path does not exist.
const placeholderMode = fs.ModeDir | fs.ModeSticky | 0o700

// IsPlaceholder reports whether a path is only there while a confined command runs, and counts as missing.
func IsPlaceholder(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&^fs.ModeSetgid != placeholderMode {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// program finds one that runs outside the box, so it passes over the folders where a command could have put it.
func (b Box) program(name string) (string, bool) {
	for _, dir := range append(filepath.SplitList(b.Path), "/usr/bin") {
		file, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && filepath.IsAbs(dir) && !b.mayWrite(dir) && !b.mayWrite(resolve(dir)) && !b.mayWrite(resolve(file)) {
			return file, true
		}
	}
	return "", false
}

func (b Box) mayWrite(path string) bool {
	return within(b.Dir, path) || slices.ContainsFunc(b.Writable, func(dir string) bool { return within(resolve(dir), path) })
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
