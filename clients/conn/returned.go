package conn

import (
	"slices"
	"strings"

	"agentls/session/state"
)

// This file follows what the person has typed outside the input field: notes on approvals, and queued prompts.
// A server that restarts hands both back through its draft, which lacks the last keys that were typed here.

// Review returns the review of an open approval, or nil.
func (c *Composer) Review(approvalID string) *Review {
	for _, r := range c.reviews {
		if r.approvalID == approvalID {
			return r
		}
	}
	return nil
}

// Returned belongs after Receive. It gives, once, what the caller must put ahead of its input field's text.
func (c *Composer) Returned() state.Unsent {
	returned := c.returned
	c.returned = state.Unsent{}
	return returned
}

func (c *Composer) follow(change state.Change) {
	review := c.Review(change.ApprovalID)
	switch {
	case change.Type == state.ChangeItem && change.Item != nil:
		c.followItem(*change.Item)
	case change.Type == state.ChangeRemove:
		c.unqueue(change.ItemIDs...)
	case change.Type == state.ChangeApproval && change.Approval != nil:
		c.followApproval(*change.Approval)
	case change.Type == state.ChangeReview && change.Review != nil && review != nil:
		review.receive(*change.Review, change.Own)
	case change.Type == state.ChangeApprovalClosed && review != nil:
		// The approval may have closed before the last keys arrived.
		if note := review.Shown().Note; note != "" && note != review.stored.Note {
			c.returned.Prompts = append(c.returned.Prompts, note)
		}
		c.reviews = slices.DeleteFunc(c.reviews, func(r *Review) bool { return r == review })
	}
}

func (c *Composer) followItem(item state.Item) {
	c.unqueue(item.ID)
	if item.Queued() {
		c.queued = append(c.queued, item)
	}
}

func (c *Composer) unqueue(ids ...string) {
	c.queued = slices.DeleteFunc(c.queued, func(item state.Item) bool { return slices.Contains(ids, item.ID) })
}

func (c *Composer) followApproval(approval state.Approval) {
	review := c.Review(approval.ID)
	if review == nil {
		review = &Review{client: c.client, sessionID: c.sessionID, approvalID: approval.ID}
		c.reviews = append(c.reviews, review)
	}
	review.receive(approval.Review, false)
	review.flush()
}

func (c *Composer) followSnapshot(snapshot *state.Snapshot) {
	c.queued = nil
	for _, item := range snapshot.Items {
		c.followItem(item)
	}
	c.reviews = slices.DeleteFunc(c.reviews, func(r *Review) bool { return !isOpen(snapshot, r.approvalID) })
	for _, approval := range snapshot.Approvals {
		c.followApproval(approval)
	}
}

func isOpen(snapshot *state.Snapshot, approvalID string) bool {
	return slices.ContainsFunc(snapshot.Approvals, func(a state.Approval) bool { return a.ID == approvalID })
}

// handedBack returns the notes and the prompts that a snapshot has moved into its draft,
// and whether one of the notes was typed here.
func (c *Composer) handedBack(snapshot *state.Snapshot) (unsent state.Unsent, noted bool) {
	inDraft := func(text string) bool { return strings.Contains(snapshot.Draft.Text, text) }
	for _, r := range c.reviews {
		if note := r.Shown().Note; note != "" && !isOpen(snapshot, r.approvalID) && (r.noted || inDraft(note)) {
			unsent.Prompts = append(unsent.Prompts, note)
			noted = noted || r.noted
		}
	}
	for _, item := range c.queued {
		if snapshot.ItemIndex(item.ID) < 0 && inDraft(item.Text) {
			unsent.Prompts = append(unsent.Prompts, item.Text)
			unsent.Attachments = append(unsent.Attachments, item.Attachments...)
		}
	}
	return unsent, noted
}

// resync takes a snapshot, and reports whether its draft replaces the input field.
// Of text that was handed back, the client that typed last makes the draft; the others show the server's.
func (c *Composer) resync(snapshot *state.Snapshot) (replace bool) {
	unsent, noted := c.handedBack(snapshot)
	c.followSnapshot(snapshot)
	switch {
	case len(unsent.Prompts) == 0:
		return c.publisher.resync(snapshot.Draft)
	case noted || c.publisher.wrote:
		c.returned.Prompts = append(c.returned.Prompts, unsent.Prompts...)
		c.returned.Attachments = append(c.returned.Attachments, unsent.Attachments...)
		c.publisher.overrule(snapshot.Draft)
		return false
	default:
		c.publisher.adopt(snapshot.Draft)
		return true
	}
}
