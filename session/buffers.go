package session

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentls/session/state"
	"agentls/session/workspace"
)

// BufferEdit is an agent's edit that went into a buffer with unsaved changes, and not to the disk.
type BufferEdit struct {
	// Digest identifies the text after the edit.
	Digest string `json:"digest"`
	// DeclinedIn is the turn in which the person chose not to save.
	DeclinedIn string `json:"declinedIn,omitzero"`
}

func digest(content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(workspace.Plain(string(content)))))
}

func (t *Turn) bufferEdits() (edits map[string]BufferEdit) {
	t.root().update(func(s *Session) { edits = maps.Clone(s.bufferEdits) })
	return edits
}

// setBufferEdit forgets a path when edit is zero.
func (t *Turn) setBufferEdit(path string, edit BufferEdit) {
	t.root().update(func(s *Session) {
		if s.bufferEdits == nil {
			s.bufferEdits = map[string]BufferEdit{}
		}
		if s.bufferEdits[path] = edit; edit == (BufferEdit{}) {
			delete(s.bufferEdits, path)
		}
		s.saveSoon()
	})
}

func (t *Turn) forgetBufferEdit(path string) {
	if _, held := t.bufferEdits()[path]; held {
		t.setBufferEdit(path, BufferEdit{})
	}
}

// BufferNews tells the model, once, of its edits that may have gone with an editor's buffer.
func (t *Turn) BufferNews() string {
	var gone []string
	for path, edit := range t.bufferEdits() {
		if t.Files.Unsaved(path) {
			continue
		}
		t.setBufferEdit(path, BufferEdit{})
		if content, err := t.Files.Read(path); err != nil || digest(content) != edit.Digest {
			gone = append(gone, t.Files.Display(path))
		}
	}
	if len(gone) == 0 {
		return ""
	}
	slices.Sort(gone)
	return "The editor no longer has the unsaved buffer of " + strings.Join(gone, ", ") +
		" that you edited. The disk counts again and may lack your edit, so read it before you go on."
}

// OfferToSave lets the person save the buffers that hold the agent's edits, so that
// a command runs on them. It returns a note for the model about those that stay unsaved.
func (r *ToolRun) OfferToSave(ctx context.Context) (note string, err error) {
	t := r.turn
	edits := t.bufferEdits()
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(edits)), func(path string) bool { return !t.Files.Unsaved(path) })
	fresh := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return edits[path].DeclinedIn == t.ID })
	agreed, err := r.askToSave(ctx, fresh)
	if err != nil {
		return "", err
	}
	for _, path := range fresh {
		if !agreed {
			t.setBufferEdit(path, BufferEdit{Digest: edits[path].Digest, DeclinedIn: t.ID})
		} else if err := t.session.manager.writer.Save(ctx, t.root().session.id, t.Files, path); err != nil {
			t.Notice(err.Error())
		}
	}
	if paths = slices.DeleteFunc(paths, func(path string) bool { return !t.Files.Unsaved(path) }); len(paths) == 0 {
		return "", nil
	}
	return "The disk differs from the unsaved buffer of " + t.displayAll(paths) +
		", so this command did not see your edits there. Only the user can save them.", nil
}

// askToSave puts a question and not a permission, which a mode or a rule would answer.
func (r *ToolRun) askToSave(ctx context.Context, paths []string) (bool, error) {
	if len(paths) == 0 {
		return false, nil
	}
	question := &approval{Approval: state.Approval{
		Kind:    state.ApprovalQuestion,
		Title:   "Save " + r.turn.displayAll(paths) + " before the command runs? That saves your own changes with the agent's.",
		Options: []state.Option{{ID: state.OptionAllow, Label: "Save"}, {ID: state.OptionDeny, Label: "Run without saving"}},
	}}
	err := r.wait(ctx, question)
	if errors.Is(err, ErrDenied) {
		return false, nil
	}
	answer := question.answer
	return err == nil && (answer.OptionID == state.OptionAllow || slices.Contains(answer.OptionIDs, state.OptionAllow)), err
}

func (t *Turn) displayAll(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = t.Files.Display(path)
	}
	return strings.Join(names, ", ")
}
