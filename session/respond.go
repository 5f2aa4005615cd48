package session

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/answers"
	"agentls/session/client"
	"agentls/session/policy"
	"agentls/session/review"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// Respond answers an approval. Only the first answer counts.
func (s *Session) Respond(approvalID string, answer state.Answer) error {
	return s.withApproval(approvalID, func(l *locked, a *approval) error {
		answer.Text = cmp.Or(answer.Text, a.review.State().Note)
		if err := answers.Check(a.Approval, answer); err != nil {
			return err
		}
		if a.Kind != state.ApprovalQuestion {
			if err := l.consent(a, answer); err != nil {
				return err
			}
		}
		slog.Debug("answered", "session", s.id, "approval", approvalID, "kind", a.Kind)
		l.settle(a, answer)
		l.showNote(a, answer.Text)
		switch answer.OptionID {
		case state.OptionAllowSession, state.OptionAllowEdits, state.OptionAllowAlways:
			l.rejudge()
		}
		return nil
	})
}

// Review changes what the person has ticked, amended or noted on an approval.
func (s *Session) Review(c *client.Client, approvalID string, change state.ReviewChange) error {
	var amended []writer.File
	err := s.withApproval(approvalID, func(l *locked, a *approval) (err error) {
		if a.review, err = a.review.With(change); err != nil {
			return err
		}
		a.reviewer = c
		amended = a.review.Amended()
		l.publish(state.Change{Type: state.ChangeReview, ApprovalID: a.ID, Review: new(a.review.State())})
		return nil
	})
	if err != nil || change.Content == nil {
		return err
	}
	// Their own text must outlast a denial, a cancelled turn and a crash.
	const cause = "your version of a proposed edit"
	return s.manager.store.Keep(writer.Batch{ID: approvalID, SessionID: s.id, Cause: cause, Files: amended})
}

// Preview returns what lies behind an approval's diffs.
func (s *Session) Preview(approvalID string) (preview review.Preview, _ error) {
	err := s.withApproval(approvalID, func(_ *locked, a *approval) error {
		if len(a.request.Edits) > 0 {
			preview = a.review.Preview(a.owner.files, a.request.Edits)
		}
		return nil
	})
	return preview, err
}

func (s *Session) withApproval(id string, use func(*locked, *approval) error) error {
	return s.state.Try(func(l *locked) error {
		a, open := l.approvals[id]
		if !open {
			return problem.ApprovalClosed.Errorf("this approval has been answered or cancelled")
		}
		return use(l, a)
	})
}

// consent works out what an answer to a permission allows, and keeps the rules that it grants.
func (l *locked) consent(a *approval, answer state.Answer) error {
	a.consent = Consent{Edits: a.request.Edits, Note: answer.Text}
	if answer.OptionID == state.OptionDeny {
		return nil
	}
	edit, err := a.review.Answered(answer)
	if err != nil {
		return problem.InvalidParams.Errorf("%v", err)
	}
	if a.Revisable {
		a.consent.Edits = []workspace.Edit{edit}
		a.consent.Revised = !slices.Equal(edit.After, a.request.Edits[0].After)
	}
	switch answer.OptionID {
	case state.OptionAllowSession:
		l.record.Grants = append(l.record.Grants, a.grants...)
	case state.OptionAllowEdits:
		l.record.Grants = append(l.record.Grants, policy.AllEdits)
	case state.OptionAllowAlways:
		if err := l.session.manager.store.AddRules(l.session.origin, a.grants); err != nil {
			return err
		}
		l.savedRules = append(l.savedRules, a.grants...)
	}
	l.saveSoon()
	return nil
}

// rejudge answers the permissions that a new mode or rule has decided.
func (l *locked) rejudge() {
	for _, a := range l.approvals {
		if len(a.request.Actions) == 0 {
			continue
		}
		note := a.review.State().Note
		verdict := judge(l.rulesOf(l.turn()), a.request.Actions)
		switch verdict.Decision {
		case policy.Allow:
			answer := state.Answer{OptionID: state.OptionAllow, Text: note}
			_ = l.consent(a, answer) // A plain allow stores nothing, so it cannot fail.
			l.settle(a, answer)
			l.showNote(a, note)
		case policy.Deny:
			l.settle(a, state.Answer{OptionID: state.OptionDeny, Text: strings.TrimSpace(verdict.Reason + "\n" + note)})
			l.showNote(a, note)
		}
	}
}

// showNote puts an answer's note into the transcript, and sees that the model gets it.
func (l *locked) showNote(a *approval, note string) {
	// A question's call shows its answer, and a prompt shows itself.
	if note == "" || a.Kind == state.ApprovalQuestion && a.passesNote || a.isPrompt() {
		return
	}
	turnID := ""
	if i := l.view.ItemIndex(a.ItemID); i >= 0 {
		turnID = l.view.Items[i].TurnID
	}
	l.notice(turnID, state.ItemDone, "Your note: "+note)
	if !a.passesNote {
		l.note(fmt.Sprintf("Asked %q, the user added: %s", a.Title, note))
	}
}
