// Package checkpoint finds what changes in a folder while a command runs, and whose
// change it is. It needs no git, and reads files as the bytes that they are.
package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"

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

// NewVersion describes a file, a link or a folder with this mode.
func NewVersion(mode fs.FileMode, content []byte) Version {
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
	if content == nil {
		content = []byte{} // Nil stands for content that is not loaded.
	}
	sum := sha256.Sum256(content)
	v.Digest, v.Content = hex.EncodeToString(sum[:]), content
	return v
}

// Same reports whether two versions are alike in kind, content and mode.
func (v Version) Same(other Version) bool { return v.HoldsSame(other) && v.Mode == other.Mode }

// HoldsSame is Same without the mode.
func (v Version) HoldsSame(other Version) bool {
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
	// Reported is a hosted agent's own account of an edit. It may be wrong, so it removes no file.
	Reported Origin = "reported"
	// Uncovered is a change to something that checkpoints do not keep. It has no version after.
	Uncovered Origin = "uncovered"
	// Disowned is a save by an editor, which a checkpoint had already taken for part of the path's last change.
	Disowned Origin = "disowned"
	// Unloaded is a version that an editor overwrote without loading it. A command may have replaced it first.
	Unloaded Origin = "unloaded"
)

// Change is what happened at a path.
type Change struct {
	// Path is absolute. Only its last part may be a link.
	Path   string  `json:"-"`
	Origin Origin  `json:"origin"`
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`
	// Consumed names what went missing in the same span and is not kept. This change may hold its only copy.
	Consumed string `json:"consumed,omitzero"`
	// Given are paths that the span's commands named and that are not kept. Once one is gone, the same holds.
	Given []string `json:"given,omitzero"`
}

// Inverse returns the change that leads back.
func (c Change) Inverse() Change {
	c.Before, c.After = c.After, c.Before
	return c
}

// ConcernsFile reports whether there is a file or a link on either side.
func (c Change) ConcernsFile() bool { return c.Before.Digest != "" || c.After.Digest != "" }

// FromEdit describes an edit that has been made.
func FromEdit(edit workspace.Edit, origin Origin) Change {
	var mode fs.FileMode
	if info, err := os.Stat(edit.Path); err == nil {
		mode = info.Mode() & modeBits
	}
	change := Change{Path: edit.Path, Origin: origin, After: NewVersion(mode, edit.After)}
	if !edit.Created {
		change.Before = NewVersion(mode, edit.Before)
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
