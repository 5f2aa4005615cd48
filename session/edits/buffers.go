package edits

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// bufferEdits are the agent's edits that went into a buffer with unsaved changes and not to the disk, by path.
const bufferEdits stored.Key[map[string]bufferEdit] = "bufferEdits"

type bufferEdit struct {
	// Digest identifies the text after the edit.
	Digest string `json:"digest"`
	// DeclinedIn is the turn in which the person chose not to save.
	DeclinedIn string `json:"declinedIn,omitzero"`
}

func digest(content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(workspace.Plain(string(content)))))
}

func rememberBuffer(session stored.Session, path string, edit bufferEdit) {
	bufferEdits.Change(session, func(edits *map[string]bufferEdit) {
		if *edits == nil {
			*edits = map[string]bufferEdit{}
		}
		(*edits)[path] = edit
	})
}

func forgetBuffer(session stored.Session, path string) {
	if _, held := bufferEdits.Get(session)[path]; held {
		bufferEdits.Change(session, func(edits *map[string]bufferEdit) { delete(*edits, path) })
	}
}

// Writer writes for the person, as in an undo. The agent's edits in those files' buffers no longer count then.
type Writer struct {
	*writer.Writer
	Session stored.Session
}

// Write makes all of the moves or none.
func (w Writer) Write(ctx context.Context, job writer.Job, moves []writer.Move) error {
	if err := w.Writer.Write(ctx, job, moves); err != nil {
		return err
	}
	for _, move := range moves {
		forgetBuffer(w.Session, move.Path)
	}
	return nil
}

// BufferNews tells the model, once, of its edits that may have gone with an editor's buffer.
func (r *Recorder) BufferNews() string {
	files := r.Journal.Files
	var gone []string
	for path, edit := range bufferEdits.Get(r.Session) {
		if files.Unsaved(path) {
			continue
		}
		forgetBuffer(r.Session, path)
		if content, err := files.Read(path); err != nil || digest(content) != edit.Digest {
			gone = append(gone, path)
		}
	}
	if len(gone) == 0 {
		return ""
	}
	slices.Sort(gone)
	return "The editor no longer has the unsaved buffer of " + r.display(gone) +
		" that you edited. The disk counts again and may lack your edit, so read it before you go on."
}

// Ask puts a question to the person.
type Ask func(ctx context.Context, question state.Approval) (state.Answer, error)

// OfferToSave lets the person save the buffers that hold the agent's edits, so that
// a command runs on them. It returns a note for the model about those that stay unsaved.
func (r *Recorder) OfferToSave(ctx context.Context, ask Ask) (note string, err error) {
	files := r.Journal.Files
	edits := bufferEdits.Get(r.Session)
	saved := func(path string) bool { return !files.Unsaved(path) }
	declined := func(path string) bool { return edits[path].DeclinedIn == r.TurnID }

	unsaved := slices.DeleteFunc(slices.Sorted(maps.Keys(edits)), saved)
	offered := slices.DeleteFunc(slices.Clone(unsaved), declined)
	agreed, err := r.askToSave(ctx, ask, offered)
	if err != nil {
		return "", err
	}
	for _, path := range offered {
		if !agreed {
			rememberBuffer(r.Session, path, bufferEdit{Digest: edits[path].Digest, DeclinedIn: r.TurnID})
		} else if err := r.Writer.Save(ctx, r.Journal.SessionID, files, path); err != nil {
			r.Turn.Notice(err.Error())
		}
	}
	unsaved = slices.DeleteFunc(unsaved, saved)
	if len(unsaved) == 0 {
		return "", nil
	}
	return "The disk differs from the unsaved buffer of " + r.display(unsaved) +
		", so this command did not see your edits there. Only the user can save them.", nil
}

// askToSave puts a question and not a permission, which a mode or a rule would answer.
func (r *Recorder) askToSave(ctx context.Context, ask Ask, paths []string) (bool, error) {
	if len(paths) == 0 {
		return false, nil
	}
	answer, err := ask(ctx, state.Approval{
		Kind:  state.ApprovalQuestion,
		Title: "Save " + r.display(paths) + " before the command runs? That saves your own changes with the agent's.",
		Options: []state.Option{
			{ID: state.OptionAllow, Label: "Save"},
			{ID: state.OptionDeny, Label: "Run without saving"},
		},
	})
	if errors.Is(err, policy.ErrDenied) {
		return false, nil
	}
	return answer.OptionID == state.OptionAllow || slices.Contains(answer.OptionIDs, state.OptionAllow), err
}

func (r *Recorder) display(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = r.Journal.Files.Display(path)
	}
	return strings.Join(names, ", ")
}
