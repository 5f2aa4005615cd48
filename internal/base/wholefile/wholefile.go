// Package wholefile writes files so that neither a full disk nor a kill leaves one half written.
// A kill may leave a spare file beside it, whose name starts with ".agentls-".
package wholefile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write gives a file this content, or leaves it as it was. It follows symbolic links. A file that
// exists keeps its identity, and with that its mode, owner, attributes, hard links and watchers;
// one that does not is created with perm.
func Write(path string, content []byte, perm fs.FileMode) error {
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		if next, err := os.Readlink(path); err == nil {
			if !filepath.IsAbs(next) {
				// Join would drop a ".." that follows a link.
				next = filepath.Dir(path) + string(filepath.Separator) + next
			}
			return Write(next, content, perm)
		}
		return Create(path, content, perm)
	}
	if err == nil {
		err = change(target, content)
	}
	return about(path, err)
}

// WriteInPlace is Write for a file that exists, and needs no room for a copy. A kill may leave the file half written.
func WriteInPlace(path string, content []byte) error {
	old, err := os.ReadFile(path)
	if err == nil {
		_, err = rewrite(path, old, content)
	}
	return about(path, err)
}

// Create makes a file that appears whole or not at all. It fails with fs.ErrExist if the name is taken.
func Create(path string, content []byte, perm fs.FileMode) error {
	spare := spareName(path)
	file, err := os.OpenFile(spare, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return about(path, err)
	}
	defer os.Remove(spare)
	if err := fill(file, content); err != nil {
		return about(path, err)
	}
	if err = os.Link(spare, path); err != nil {
		if _, absent := os.Lstat(path); absent != nil { // The file system has no hard links.
			err = os.Rename(spare, path)
		}
	}
	return about(path, err)
}

// change rewrites a file under a spare name, while a copy stands in for it under its own.
// Renaming a new file over it would be as safe, but would lose its identity.
func change(path string, content []byte) error {
	old, err := os.ReadFile(path)
	if err != nil || bytes.Equal(old, content) {
		return err
	}
	aside, err := setAside(path, old)
	if err != nil {
		return err
	}
	whole, err := rewrite(aside, old, content)
	if aside == path {
		return err
	}
	defer os.Remove(aside)
	if whole {
		err = errors.Join(err, os.Rename(aside, path))
	}
	return err
}

// setAside returns the name under which to rewrite a file. That is its own where no copy can stand in:
// in a read-only folder, for a mounted file or another user's, and where there are no hard links.
func setAside(path string, old []byte) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	standIn, aside := spareName(path), spareName(path)
	file, err := os.OpenFile(standIn, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return path, nil
	}
	defer os.Remove(standIn)
	if err := fill(file, old); err != nil {
		return "", err
	}
	if copyOwner(standIn, info) != nil || os.Chmod(standIn, info.Mode()) != nil || os.Link(path, aside) != nil {
		return path, nil
	}
	if os.Rename(standIn, path) != nil {
		return path, os.Remove(aside)
	}
	return aside, nil
}

func fill(file *os.File, content []byte) error {
	_, err := file.Write(content)
	return errors.Join(err, file.Close())
}

const (
	sparePrefix  = ".agentls-"
	spareLetters = 10
)

func spareName(path string) string {
	dir, _ := filepath.Split(path)
	return dir + sparePrefix + rand.Text()[:spareLetters]
}

// Sweep removes the spare files that a kill has left in a folder.
func Sweep(folder string) {
	entries, _ := os.ReadDir(folder) // What stays does no harm.
	for _, entry := range entries {
		random, isOurs := strings.CutPrefix(entry.Name(), sparePrefix)
		isBase32 := strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
		if isOurs && isBase32 && len(random) == spareLetters && !entry.IsDir() {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// about makes an error name the file that the person knows, and not a spare one.
func about(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	} else if err == nil {
		return nil
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
