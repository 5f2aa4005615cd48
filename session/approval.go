package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/random"
	"agentls/session/answers"
	"agentls/session/client"
	"agentls/session/policy"
	"agentls/session/review"
	"agentls/session/state"
)

// ErrUnattended is why a question or an approval fails at once. A model gets it with advice.
var ErrUnattended = fmt.Errorf("%w: this needs the user's approval or answer, and nobody attends this run",
	policy.ErrDenied)

var errUnattended = fmt.Errorf("%w. Go on without it, and say what was left undone", ErrUnattended)

// approval is a state.Approval with the call that waits for it.
type approval struct {
	state.Approval
	// owner is the turn or the operation that asks, whose end denies it. It is nil for a script's card.
	owner *work
	// request has actions only for a permission, which a new mode or rule may answer too.
	request  Request
	judgedBy policy.Rules
	grants   []string // The rules that allowSession and allowAlways add.
	// passesNote tells that the call which waits gives the answer's note to the model.
	passesNote bool
	// takesPrompt tells that a note which comes with no choice is a prompt.
	takesPrompt bool
	// noteReturned tells that the review's note has gone back to the person already.
	noteReturned bool
	review       review.Review
	reviewer     *client.Client // Who last changed the review.

	answered chan struct{} // Closed once answer and consent are set.
	answer   state.Answer
	consent  Consent
}

// confirm asks what no mode or rule can answer.
func (r *ToolRun) confirm(ctx context.Context, question state.Approval) (state.Answer, error) {
	a := &approval{Approval: question}
	return a.result(r.wait(ctx, a))
}

// result returns the answer, once a wait for it has ended without an error.
func (a *approval) result(err error) (state.Answer, error) {
	if err != nil {
		return state.Answer{}, err
	}
	return a.answer, nil
}

// isPrompt reports whether the answer is words alone, for an approval that takes those as a prompt.
func (a *approval) isPrompt() bool {
	chose := a.answer.OptionID != state.OptionDeny && len(answers.Chosen(a.Approval, a.answer)) > 0
	return a.takesPrompt && !chose && strings.TrimSpace(a.answer.Text) != ""
}

// wait opens a call's approvals, and returns once all are answered.
// The person follows only the parent's session, so a subagent's approvals are shown there.
func (r *ToolRun) wait(ctx context.Context, approvals ...*approval) error {
	parent := r.turn.Parent()
	if parent == nil {
		defer r.turn.Budget.Pause()()
		return r.turn.work.session.await(ctx, r.turn.work, r.itemID, approvals...)
	}
	who := strings.TrimSpace("Subagent "+r.turn.Role().Name) + ": "
	for _, a := range approvals {
		a.Title = who + a.Title
		if a.Heading != "" {
			a.Heading = who + a.Heading
		}
	}
	return parent.wait(ctx, approvals...)
}

// await opens approvals, and returns once all are answered. The item, if there is one, is pending meanwhile.
func (s *Session) await(ctx context.Context, owner *work, itemID string, approvals ...*approval) error {
	if owner != nil && owner.prompt.Unattended {
		return errUnattended
	}
	err := s.state.Try(func(l *locked) error {
		if ctx.Err() != nil || owner != nil && !l.runs(owner) {
			return context.Canceled
		}
		l.revise(itemID, func(item *state.Item) { item.Status = state.ItemPending })
		for _, a := range approvals {
			a.ID = random.ID()
			a.ItemID = itemID
			if a.Answers == nil {
				a.Answers = answers.For(a.Approval)
			}
			a.owner = owner
			a.answered = make(chan struct{})
			l.approvals[a.ID] = a
			l.publish(state.Change{Type: state.ChangeApproval, Approval: &a.Approval})
		}
		l.announceStatus()
		if slices.ContainsFunc(approvals, l.isOutdated) {
			l.rejudge()
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, a := range approvals {
		select {
		case <-a.answered:
		case <-ctx.Done():
		case <-s.ctx.Done():
		}
	}
	s.state.With(func(l *locked) {
		for _, a := range approvals {
			l.closeApproval(a)
		}
		// A running command may ask about several hosts at once.
		if !slices.ContainsFunc(l.view.Approvals, func(a state.Approval) bool { return a.ItemID == itemID }) {
			l.revise(itemID, func(item *state.Item) { item.Status = state.ItemRunning })
		}
	})
	return cmp.Or(ctx.Err(), s.ctx.Err())
}

// isOutdated reports whether the mode or a grant has changed since a permission was judged.
func (l *locked) isOutdated(a *approval) bool {
	if len(a.request.Actions) == 0 {
		return false
	}
	rules := l.rulesOf(l.turn())
	return rules.Mode != a.judgedBy.Mode || !slices.Equal(rules.Allow, a.judgedBy.Allow)
}

func (l *locked) settle(a *approval, answer state.Answer) {
	a.answer = answer
	close(a.answered)
	l.closeApproval(a)
}

// closeApproval hands a note that no answer took back to the composer.
func (l *locked) closeApproval(a *approval) {
	if l.approvals[a.ID] == nil {
		return
	}
	delete(l.approvals, a.ID)
	l.publish(state.Change{Type: state.ChangeApprovalClosed, ApprovalID: a.ID})
	if note := a.review.State().Note; note != "" && a.answer.Text == "" && !a.noteReturned {
		l.handBack(state.Unsent{Prompts: []string{note}})
	}
	l.announceStatus()
}

func (l *locked) denyApprovals(owner *work) {
	for _, a := range l.approvals {
		if a.owner == owner {
			l.settle(a, state.Answer{OptionID: state.OptionDeny})
		}
	}
}

// takeNotes returns the notes that are being typed on an owner's approvals, oldest first.
// The caller gives them back to the person.
func (l *locked) takeNotes(owner *work) (notes []string) {
	for _, shown := range l.view.Approvals {
		if a := l.approvals[shown.ID]; a.owner == owner && shown.Review.Note != "" {
			a.noteReturned = true
			notes = append(notes, shown.Review.Note)
		}
	}
	return notes
}

// openNotes returns the notes that are being typed on any approval, oldest first.
func (l *locked) openNotes() (notes []string) {
	for _, a := range l.view.Approvals {
		if a.Review.Note != "" {
			notes = append(notes, a.Review.Note)
		}
	}
	return notes
}
