package session

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/answers"
	"agentls/session/policy"
	"agentls/session/review"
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
	// passesNote tells that the call which waits gives the answer's note to the model.
	passesNote bool
	// noteReturned tells that the review's note has gone back to the person already.
	noteReturned bool
	review       review.Review
	reviewer     *Client // Who last changed the review.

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
			s.publishApproval(a)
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
		// A running command may ask about several hosts at once.
		if !slices.ContainsFunc(s.view.Approvals, func(a state.Approval) bool { return a.ItemID == r.itemID }) {
			s.revise(r.itemID, func(item *state.Item) { item.Status = state.ItemRunning })
		}
	})
	return ctx.Err()
}

func (s *Session) publishApproval(a *approval) {
	a.Answers = answers.For(a.Approval)
	s.approvals[a.ID] = a
	s.publish(state.Change{Type: state.ChangeApproval, Approval: &a.Approval})
}

// Respond answers an approval. Only the first answer counts.
func (s *Session) Respond(approvalID string, answer state.Answer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, err := s.openApproval(approvalID)
	if err != nil {
		return err
	}
	answer.Text = cmp.Or(answer.Text, a.review.State().Note)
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
	s.showNote(a, answer.Text)
	switch answer.OptionID {
	case state.OptionAllowSession, state.OptionAllowEdits, state.OptionAllowAlways:
		s.rejudge()
	}
	return nil
}

func (s *Session) openApproval(id string) (*approval, error) {
	if a, open := s.approvals[id]; open {
		return a, nil
	}
	return nil, problem.ApprovalClosed.Errorf("this approval has been answered or cancelled")
}

// consent checks an answer to a permission, and keeps the rules that it grants.
func (s *Session) consent(a *approval, answer state.Answer) error {
	if !offers(a.Approval, answer.OptionID) {
		return unknownOption(a.Approval, answer.OptionID)
	}
	a.consent = Consent{Edits: a.request.Edits, Note: answer.Text}
	if answer.OptionID != state.OptionDeny {
		edit, err := a.review.Answered(answer)
		if err != nil {
			return problem.InvalidParams.Errorf("%v", err)
		}
		if a.Revisable {
			a.consent.Edits = []workspace.Edit{edit}
			a.consent.Revised = !slices.Equal(edit.After, a.request.Edits[0].After)
		}
	}
	switch answer.OptionID {
	case state.OptionAllowSession:
		s.grants = append(s.grants, a.grants...)
		s.saveSoon()
	case state.OptionAllowEdits:
		s.grants = append(s.grants, policy.AllEdits)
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
		note := a.review.State().Note
		switch verdict := judge(s.turn.policy(), a.request.Actions); verdict.Decision {
		case policy.Allow:
			answer := state.Answer{OptionID: state.OptionAllow, Text: note}
			_ = s.consent(a, answer) // A plain allow is always offered, and stores nothing.
			s.settle(a, answer)
			s.showNote(a, note)
		case policy.Deny:
			s.settle(a, state.Answer{OptionID: state.OptionDeny, Text: strings.TrimSpace(verdict.Reason + "\n" + note)})
			s.showNote(a, note)
		}
	}
}

func (s *Session) settle(a *approval, answer state.Answer) {
	a.answer = answer
	close(a.answered)
	s.closeApproval(a.ID)
}

// closeApproval hands a note that no answer took back to the composer.
func (s *Session) closeApproval(id string) {
	a, open := s.approvals[id]
	if !open {
		return
	}
	delete(s.approvals, id)
	s.publish(state.Change{Type: state.ChangeApprovalClosed, ApprovalID: id})
	if note := a.review.State().Note; note != "" && a.answer.Text == "" && !a.noteReturned {
		s.handBack(state.Unsent{Prompts: []string{note}})
	}
	s.announceStatus()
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
		return problem.InvalidParams.Errorf("%q is not an option here; give text, or one of %q", optionID, ids)
	}
	return problem.InvalidParams.Errorf("%q is not an option here; give one of %q", optionID, ids)
}
