package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"agentls/session/state"
	"agentls/session/workspace"
)

// Original is a file as it was before a session first edited it.
type Original struct {
	Path    string
	Content []byte
	// Missing tells that the session created the file.
	Missing bool
}

// Apply makes an edit that ToolRun.Authorize has allowed, and counts it among the session's changes.
func (t *Turn) Apply(ctx context.Context, edit workspace.Edit) (workspace.Applied, error) {
	applied, err := t.Files.Apply(ctx, edit)
	if err != nil {
		return applied, err
	}
	if applied.Unsaved {
		t.setBufferEdit(applied.Path, BufferEdit{Digest: digest(applied.After)})
	} else if _, held := t.bufferEdits()[applied.Path]; held {
		t.setBufferEdit(applied.Path, BufferEdit{})
	}
	t.Changed(applied.Edit)
	return applied, nil
}

// Changed counts an edit that has been made among the session's changes.
func (t *Turn) Changed(edit workspace.Edit) {
	original := Original{Path: edit.Path, Content: edit.Before, Missing: edit.Created}
	if err := t.session.manager.store.AddOriginal(t.root().session.id, original); err != nil {
		t.Notice("The session's changes will not list " + t.Files.Display(edit.Path) + ": " + err.Error())
	}
}

// Changes compares each file that the session has edited with what it is now.
func (s *Session) Changes(client *Client) ([]state.FileChange, error) {
	originals, err := s.manager.store.Originals(s.id)
	if err != nil {
		return nil, err
	}
	files := s.manager.hub.Open(s.cwd, client.Editor)
	var changes []state.FileChange
	for _, original := range originals {
		content, err := files.ReadText(original.Path)
		missing := errors.Is(err, fs.ErrNotExist)
		if err != nil && !missing {
			continue // It is no longer text, and has no diff.
		}
		if missing != original.Missing || !bytes.Equal(content, original.Content) {
			edit := workspace.Edit{Path: original.Path, Before: original.Content, After: content, Created: original.Missing}
			changes = append(changes, files.FileChange(edit))
		}
	}
	return changes, nil
}

// maxShownPatches is how many bytes of diffs /changes prints. Past it, files are only listed.
const maxShownPatches = 100 << 10

func showChanges(call commandCall) (outcome, error) {
	changes, err := call.Changes(call.client)
	var text strings.Builder
	for _, change := range changes {
		diff := change.Diff
		if text.Len()+len(diff.Patch) > maxShownPatches {
			diff.Patch = "(too long to show here)\n"
		}
		fmt.Fprintf(&text, "%s +%d -%d\n%s\n", diff.Path, diff.Added, diff.Removed, diff.Patch)
	}
	return outcome{notice: cmp.Or(strings.TrimRight(text.String(), "\n"), "This session has edited no files.")}, err
}
