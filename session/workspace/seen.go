package workspace

import (
	"crypto/sha256"
	"errors"
)

// MarkSeen notes that the agent has been shown this content of a file.
func (w *Workspace) MarkSeen(abs string, content []byte) { w.seen.Store(abs, sha256.Sum256(content)) }

func (w *Workspace) hasSeen(abs string, content []byte) bool {
	digest, _ := w.seen.Load(abs)
	return digest == sha256.Sum256(content)
}

// CheckReplace refuses to replace a file's content whole while it holds unsaved work that the agent has not seen.
func (w *Workspace) CheckReplace(abs string, content []byte) error {
	if !w.Unsaved(abs) || w.hasSeen(abs, content) {
		return nil
	}
	return w.explain("replace", abs, errors.New("the user has unsaved changes in it that you may not have seen; read it first"))
}
