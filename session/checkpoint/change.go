// Package checkpoint finds what changes in a folder while a command runs, and
// takes changes back. It needs no git, and reads files as the bytes that they are.
package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"agentls/session/workspace"
)

// Kind tells what is at a path.
type Kind string

// The kinds.
const (
	Absent Kind = ""
	File   Kind = "file"
	Link   Kind = "link"
	Folder Kind = "folder"
)

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Version is what is at a path at one time.
type Version struct {
	Kind Kind        `json:"kind,omitzero"`
	Mode fs.FileMode `json:"mode,omitzero"`
	// Digest names the content: a file's bytes or a link's target.
	Digest string `json:"digest,omitzero"`
	// Content is not set on a version that comes from a store.
	Content []byte `json:"-"`
}

func newVersion(mode fs.FileMode, content []byte) Version {
	switch {
	case mode.IsDir():
		return Version{Kind: Folder, Mode: mode & modeBits}
	case mode&fs.ModeSymlink != 0:
		return Version{Kind: Link}.With(content)
	}
	return Version{Kind: File, Mode: mode & modeBits}.With(content)
}

// With returns the version with other content.
func (v Version) With(content []byte) Version {
	sum := sha256.Sum256(content)
	v.Digest, v.Content = hex.EncodeToString(sum[:]), content
	return v
}

// Same reports whether two versions are alike in kind, content and mode.
func (v Version) Same(other Version) bool { return v.holdsSame(other) && v.Mode == other.Mode }

func (v Version) holdsSame(other Version) bool {
	return v.Kind == other.Kind && v.Digest == other.Digest
}

// Origin tells how a change is known.
type Origin string

// The origins.
const (
	// Exact is a change that agentls made on disk, and Unsaved one that it made in a buffer alone.
	Exact   Origin = "exact"
	Unsaved Origin = "unsaved"
	// Meanwhile is a change between two checkpoints, which anyone may have made.
	Meanwhile Origin = "meanwhile"
	// Shared is such a change while another session's command ran too.
	Shared Origin = "shared"
	// Reported is a hosted agent's own account of an edit. It may be wrong, so it is never taken back.
	Reported Origin = "reported"
	// Uncovered is a change to something that checkpoints do not keep. It has no versions.
	Uncovered Origin = "uncovered"
)

// Change is what happened at a path.
type Change struct {
	// Path is absolute. Only its last part may be a link.
	Path   string  `json:"-"`
	Origin Origin  `json:"origin"`
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`
}

// FromEdit describes an edit that has been made.
func FromEdit(edit workspace.Edit, origin Origin) Change {
	var mode fs.FileMode
	if info, err := os.Stat(edit.Path); err == nil {
		mode = info.Mode() & modeBits
	}
	change := Change{Path: edit.Path, Origin: origin, After: newVersion(mode, edit.After)}
	if !edit.Created {
		change.Before = newVersion(mode, edit.Before)
	}
	return change
}

// Needs returns the versions whose content it takes to undo the change. What a
// command created is known by its digest alone, since that can be a great deal.
func (c Change) Needs() (versions []Version) {
	if c.Before.Digest != "" {
		versions = append(versions, c.Before)
	}
	if c.After.Kind == File && c.Before.Kind == File {
		versions = append(versions, c.After)
	}
	return versions
}

var errSpecial = errors.New("it is a pipe, socket or device")

// read returns what is at a path now. Nothing is there if a link or a file stands in for one of its folders.
func read(path string) (Version, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || !direct(path) {
		return Version{}, nil
	} else if err != nil {
		return Version{}, err
	}
	content, err := readContent(path, info.Mode(), info.Size())
	return newVersion(info.Mode(), content), err
}

// direct reports whether the way to a path leads through no link.
func direct(path string) bool {
	dir := filepath.Dir(path)
	return workspace.RealPath(dir) == dir
}

func readContent(path string, mode fs.FileMode, size int64) ([]byte, error) {
	switch {
	case mode.IsDir():
		return nil, nil
	case mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return []byte(target), err
	case !mode.IsRegular():
		return nil, errSpecial
	case size > workspace.MaxFileSize:
		return nil, workspace.ErrTooLarge
	}
	file, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := make([]byte, size+1)
	n, err := io.ReadFull(file, content)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return content[:n], nil
	case err != nil:
		return nil, err
	}
	rest, err := io.ReadAll(io.LimitReader(file, workspace.MaxFileSize+1-int64(n))) // It has grown.
	if n+len(rest) > workspace.MaxFileSize {
		return nil, workspace.ErrTooLarge
	}
	return append(content, rest...), err
}

// asSaved returns a buffer's text as it would be on disk, with the byte order mark and line endings that editors hide.
func asSaved(text []byte, disk Version) []byte {
	return []byte(workspace.Conform(string(text), string(disk.Content)))
}
