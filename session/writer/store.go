package writer

import (
	"errors"

	"agentls/session/checkpoint"
)

// Store keeps what is replaced, and the writes that have begun and not ended.
type Store interface {
	// Keep lists versions for /recover, in place of an earlier batch with the same id.
	Keep(batch Batch) error
	// BeginWrite is Keep, and notes the steps of the write that has the batch's id. Both are flushed to the disk.
	BeginWrite(replaced Batch, steps []checkpoint.Change) error
	// EndWrite forgets a write's steps. DropWrite also forgets what it was to replace.
	EndWrite(id string) error
	DropWrite(id string) error
	// Unfinished returns the steps of a session's writes that have not ended, in order and without contents, by write.
	Unfinished(sessionID string) (map[string][]checkpoint.Change, error)
	// Content fails with reason noCheckpoint once a content has expired.
	Content(digest string) ([]byte, error)
}

// Batch is versions that are kept for one cause.
type Batch struct {
	ID, SessionID, Cause string
	Files                []File
}

// File is one version of a file or a link.
type File struct {
	Path    string
	Version checkpoint.Version
}

// Loaded returns a stored version with its content.
func Loaded(load func(digest string) ([]byte, error), v checkpoint.Version) (checkpoint.Version, error) {
	if v.Digest == "" || v.Content != nil {
		return v, nil
	}
	content, err := load(v.Digest)
	if err != nil {
		return v, err
	}
	if loaded := v.With(content); loaded.Digest == v.Digest {
		return loaded, nil
	}
	return v, errors.New("its stored copy is damaged")
}
