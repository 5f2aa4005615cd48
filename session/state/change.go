package state

import "slices"

// Update is a batch of changes to one session.
type Update struct {
	SessionID string   `json:"sessionId"`
	Seq       int64    `json:"seq"`
	Changes   []Change `json:"changes"`
}

// Change is one step from a snapshot to the next. Its type tells which fields are set.
type Change struct {
	Type    ChangeType `json:"type"`
	Item    *Item      `json:"item,omitzero"`
	ItemID  string     `json:"itemId,omitzero"`
	Text    string     `json:"text,omitzero"`
	ItemIDs []string   `json:"itemIds,omitzero"`
	Session *Session   `json:"session,omitzero"`
	Draft   *Draft     `json:"draft,omitzero"`
	// Own marks a draft or a review that the receiving client wrote itself.
	Own bool `json:"own,omitzero"`
	// KeepAttachments tells that the draft's attachments stay. Only their writer and browsers get it.
	KeepAttachments bool      `json:"keepAttachments,omitzero"`
	Approval        *Approval `json:"approval,omitzero"`
	ApprovalID      string    `json:"approvalId,omitzero"`
	Review          *Review   `json:"review,omitzero"`
	Comments        []Comment `json:"comments,omitzero"`
	Snapshot        *Snapshot `json:"snapshot,omitzero"`
}

// ChangeType tells what a change does.
type ChangeType string

// The types of change.
const (
	ChangeItem           ChangeType = "item"           // item: add, or replace by id
	ChangeAppend         ChangeType = "append"         // itemId, text
	ChangeRemove         ChangeType = "remove"         // itemIds
	ChangeSession        ChangeType = "session"        // session
	ChangeDraft          ChangeType = "draft"          // draft, own, keepAttachments
	ChangeApproval       ChangeType = "approval"       // approval: add, or replace by id
	ChangeReview         ChangeType = "review"         // approvalId, review, own
	ChangeApprovalClosed ChangeType = "approvalClosed" // approvalId
	ChangeComments       ChangeType = "comments"       // comments: all there are, and absent for none
	ChangeSnapshot       ChangeType = "snapshot"       // snapshot: start over
)

// Reduce applies an update.
func (s *Snapshot) Reduce(update Update) {
	for _, change := range update.Changes {
		s.Apply(change)
	}
	s.Seq = update.Seq
}

// Apply applies one change, and skips one of an unknown type.
func (s *Snapshot) Apply(c Change) {
	switch {
	case c.Type == ChangeItem && c.Item != nil:
		s.Items = put(s.Items, s.ItemIndex(c.Item.ID), *c.Item)
	case c.Type == ChangeAppend:
		if i := s.ItemIndex(c.ItemID); i >= 0 {
			s.Items[i].Text += c.Text
		}
	case c.Type == ChangeRemove:
		s.Items = slices.DeleteFunc(s.Items, func(item Item) bool { return slices.Contains(c.ItemIDs, item.ID) })
	case c.Type == ChangeSession && c.Session != nil:
		s.Session = *c.Session
	case c.Type == ChangeDraft && c.Draft != nil:
		kept := s.Draft.Attachments
		if s.Draft = *c.Draft; c.KeepAttachments {
			s.Draft.Attachments = kept
		}
	case c.Type == ChangeApproval && c.Approval != nil:
		i := slices.IndexFunc(s.Approvals, func(a Approval) bool { return a.ID == c.Approval.ID })
		s.Approvals = put(s.Approvals, i, *c.Approval)
	case c.Type == ChangeReview && c.Review != nil:
		if i := slices.IndexFunc(s.Approvals, func(a Approval) bool { return a.ID == c.ApprovalID }); i >= 0 {
			s.Approvals[i].Review = *c.Review
		}
	case c.Type == ChangeApprovalClosed:
		s.Approvals = slices.DeleteFunc(s.Approvals, func(a Approval) bool { return a.ID == c.ApprovalID })
	case c.Type == ChangeComments:
		s.Comments = c.Comments
	case c.Type == ChangeSnapshot && c.Snapshot != nil:
		*s = c.Snapshot.Clone()
	}
}

// OffersRetry reports whether the session is idle after a turn from which /retry can go on.
func (s *Snapshot) OffersRetry() bool {
	_, found := s.RetryNotice()
	return found && s.Session.Status == SessionIdle
}

// RetryNotice returns the notice that ends the latest turn, if /retry can go on from that.
func (s *Snapshot) RetryNotice() (Item, bool) {
	for _, item := range slices.Backward(s.Items) {
		if item.Retryable || item.Kind == ItemUser {
			return item, item.Retryable
		}
	}
	return Item{}, false
}

// ItemIndex returns the index of an item, or -1. It looks from the end, where changes happen.
func (s *Snapshot) ItemIndex(id string) int {
	for i := range slices.Backward(s.Items) {
		if s.Items[i].ID == id {
			return i
		}
	}
	return -1
}

// LatestReply returns the id of the item that shows the newest reply of a turn, or "".
func (s *Snapshot) LatestReply(turnID string) string {
	for _, item := range slices.Backward(s.Items) {
		if item.Kind == ItemAssistant && item.TurnID == turnID {
			return item.ID
		}
	}
	return ""
}

// Clone returns a snapshot that later changes to s leave alone.
func (s *Snapshot) Clone() Snapshot {
	clone := *s
	clone.Items, clone.Approvals = slices.Clone(s.Items), slices.Clone(s.Approvals)
	return clone
}

func put[T any](list []T, i int, value T) []T {
	if i < 0 {
		return append(list, value)
	}
	list[i] = value
	return list
}
