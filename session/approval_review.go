package session

import (
	"fmt"

	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// Review changes what the person has ticked, amended or noted on an approval.
func (s *Session) Review(client *Client, approvalID string, change state.ReviewChange) (err error) {
	var amended []writer.File
	s.locked(func() {
		var a *approval
		if a, err = s.openApproval(approvalID); err != nil {
			return
		}
		if a.review, err = a.review.With(change); err != nil {
			return
		}
		a.reviewer, amended = client, a.review.Amended()
		s.publish(state.Change{Type: state.ChangeReview, ApprovalID: a.ID, Review: new(a.review.State())})
	})
	if err != nil || change.Content == nil {
		return err
	}
	// Their own text must outlast a denial, a cancelled turn and a crash.
	return s.manager.store.Keep(writer.Batch{ID: approvalID, SessionID: s.id, Cause: "your version of a proposed edit", Files: amended})
}

// Preview returns the whole texts behind an approval's diffs, as its review would apply them.
func (s *Session) Preview(approvalID string) ([]state.FileChange, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, err := s.openApproval(approvalID)
	if err != nil {
		return nil, err
	}
	edits := a.request.Edits
	if a.Revisable {
		edits = []workspace.Edit{a.review.Accepted()}
	}
	files := make([]state.FileChange, len(edits))
	for i, edit := range edits {
		files[i] = s.turn.Files.FileChange(edit)
	}
	return files, nil
}

// showNote puts an answer's note into the transcript, and sees that the model gets it.
func (s *Session) showNote(a *approval, note string) {
	if note == "" || a.Kind == state.ApprovalQuestion && a.passesNote { // A question's call shows its answer.
		return
	}
	turnID := ""
	if i := s.view.ItemIndex(a.ItemID); i >= 0 {
		turnID = s.view.Items[i].TurnID
	}
	s.notice(turnID, state.ItemDone, "Your note: "+note)
	if !a.passesNote {
		s.note(fmt.Sprintf("Asked %q, the user added: %s", a.Title, note))
	}
}

// openNotes returns the notes that are being typed on approvals, oldest first.
func (s *Session) openNotes() (notes []string) {
	for _, a := range s.view.Approvals {
		if a.Review.Note != "" {
			notes = append(notes, a.Review.Note)
		}
	}
	return notes
}
