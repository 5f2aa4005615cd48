package session

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// approval is a state.Approval with the call that waits for it.
type approval struct {
	state.Approval
	request Request
	grants  []string // The rules that allowSession and allowAlways add.
	// confirmation marks one that the confirm settings raised, which no mode or rule answers.
	confirmation bool

	answered chan struct{} // Closed once answer and consent are set.
	answer   state.Answer
	consent  Consent
}

// wait opens the approvals and returns once all are answered.
func (r *ToolRun) wait(ctx context.Context, approvals ...*approval) error {
	if r.turn.Parent() != nil {
		return r.askParent(ctx, approvals)
	}
	if r.turn.prompt.Unattended {
		return fmt.Errorf("%w: this needs the user's approval or answer, and nobody attends this run. "+
			"Go on without it, and say what was left undone", ErrDenied)
	}
	defer r.turn.pauseClock()()
	for _, a := range approvals {
		a.ID, a.ItemID, a.answered = newID(), r.itemID, make(chan struct{})
	}
	opened := false
	r.turn.update(func(s *Session) {
		if opened = ctx.Err() == nil; !opened {
			return
		}
		s.revise(r.itemID, func(item *state.Item) { item.Status = state.ItemPending })
		for _, a := range approvals {
			s.approvals[a.ID] = a
			s.publish(state.Change{Type: state.ChangeApproval, Approval: &a.Approval})
		}
		s.announceStatus()
	})
	if !opened {
		return context.Canceled
	}
	for _, a := range approvals {
		select {
		case <-a.answered:
		case <-ctx.Done():
		}
	}
	r.turn.update(func(s *Session) {
		for _, a := range approvals {
			s.closeApproval(a.ID)
		}
		s.revise(r.itemID, func(item *state.Item) { item.Status = state.ItemRunning })
	})
	return ctx.Err()
}

// Respond answers an approval. Only the first answer counts.
func (s *Session) Respond(approvalID string, answer state.Answer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, err := s.openApproval(approvalID)
	if err != nil {
		return err
	}
	if a.Kind == state.ApprovalQuestion {
		err = checkReply(a.Approval, answer)
	} else {
		err = s.consent(a, answer)
	}
	if err != nil {
		return err
	}
	slog.Debug("answered", "session", s.id, "approval", approvalID, "kind", a.Kind)
	s.settle(a, answer)
	if answer.OptionID == state.OptionAllowSession || answer.OptionID == state.OptionAllowAlways {
		s.rejudge()
	}
	return nil
}

// Preview returns the whole texts behind an approval's diffs.
func (s *Session) Preview(approvalID string) ([]state.FileChange, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, err := s.openApproval(approvalID)
	if err != nil {
		return nil, err
	}
	files := make([]state.FileChange, len(a.request.Edits))
	for i, edit := range a.request.Edits {
		files[i] = s.turn.Files.FileChange(edit)
	}
	return files, nil
}

func (s *Session) openApproval(id string) (*approval, error) {
	if a, open := s.approvals[id]; open {
		return a, nil
	}
	return nil, state.ReasonApprovalClosed.Errorf("this approval has been answered or cancelled")
}

// consent checks an answer to a permission, and keeps the rules that it grants.
func (s *Session) consent(a *approval, answer state.Answer) error {
	if !offers(a.Approval, answer.OptionID) {
		return unknownOption(a.Approval, answer.OptionID)
	}
	a.consent = Consent{Edits: a.request.Edits, Note: answer.Text}
	if answer.OptionID != state.OptionDeny && (answer.Hunks != nil || answer.Content != nil) {
		if !a.Revisable {
			return state.ReasonInvalidParams.Errorf("this request can only be accepted whole")
		}
		proposed := a.request.Edits[0]
		edit, err := proposed.Revise(answer)
		if err != nil {
			return state.ReasonInvalidParams.Errorf("%v", err)
		}
		a.consent.Edits, a.consent.Revised = []workspace.Edit{edit}, !slices.Equal(edit.After, proposed.After)
	}
	switch answer.OptionID {
	case state.OptionAllowSession:
		s.grants = append(s.grants, a.grants...)
		s.saveSoon()
	case state.OptionAllowAlways:
		if err := s.manager.store.AddRules(s.origin, a.grants); err != nil {
			return err
		}
		s.turn.saved = append(s.turn.saved, a.grants...)
	}
	return nil
}

// rejudge answers the permissions that a new mode or rule has decided.
func (s *Session) rejudge() {
	for _, a := range s.approvals {
		if a.Kind == state.ApprovalQuestion || a.confirmation {
			continue
		}
		switch verdict := judge(s.turn.policy(), a.request.Actions); verdict.Decision {
		case policy.Allow:
			a.consent = Consent{Edits: a.request.Edits}
			s.settle(a, state.Answer{OptionID: state.OptionAllow})
		case policy.Deny:
			s.settle(a, state.Answer{OptionID: state.OptionDeny, Text: verdict.Reason})
		}
	}
}

func (s *Session) settle(a *approval, answer state.Answer) {
	a.answer = answer
	close(a.answered)
	s.closeApproval(a.ID)
}

func (s *Session) closeApproval(id string) {
	if _, open := s.approvals[id]; open {
		delete(s.approvals, id)
		s.publish(state.Change{Type: state.ChangeApprovalClosed, ApprovalID: id})
		s.announceStatus()
	}
}

func (s *Session) denyApprovals() {
	for _, a := range s.approvals {
		s.settle(a, state.Answer{OptionID: state.OptionDeny})
	}
}

func offers(a state.Approval, optionID string) bool {
	return slices.ContainsFunc(a.Options, func(option state.Option) bool { return option.ID == optionID })
}

func unknownOption(a state.Approval, optionID string) error {
	ids := make([]string, len(a.Options))
	for i, option := range a.Options {
		ids[i] = option.ID
	}
	if a.Freeform {
		return state.ReasonInvalidParams.Errorf("%q is not an option here; give text, or one of %q", optionID, ids)
	}
	return state.ReasonInvalidParams.Errorf("%q is not an option here; give one of %q", optionID, ids)
}
