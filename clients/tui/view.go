package tui

import (
	"cmp"
	"slices"

	"agentls/clients/tui/styled"
	"agentls/clients/tui/transcript"
	"agentls/session/state"
)

const (
	// keptItems bounds the printed items in memory. The pager fetches older ones.
	keptItems = 200
	// An earlier transcript is printed only as far back as both of these allow.
	tailItems   = 40
	tailScreens = 3
)

// view is the event loop's own copy of the session, with what it has printed of it.
type view struct {
	snapshot state.Snapshot
	// feed is nil when the transcript must start over, under this divider.
	feed    *transcript.Feed
	divider string

	// subject is what the first approval would allow, as drawn for subjectOf.
	subject   transcript.Subject
	subjectOf subjectKey
	pin       pin
}

type subjectKey struct {
	approvalID string
	amended    state.Diff
	look       transcript.Look
}

// shown is what the key loop needs of the session, ready to put on the screen.
type shown struct {
	session   state.Session
	open      []string
	queued    []state.Item
	approvals []state.Approval
	subject   transcript.Subject
	comments  []state.Comment
	aside     aside
	lastReply string
	// lastEnded is the id of the newest tool call or notice that has ended. Files may have changed with it.
	lastEnded string
	// commandRuns tells that a tool is running, which the person's own command does outside a turn.
	commandRuns bool
	offersRetry bool
}

func (v *view) attach(snapshot state.Snapshot) {
	v.divider = ""
	if v.feed != nil || len(snapshot.Items) > 0 {
		v.divider = cmp.Or(snapshot.Session.Title, "New session")
	}
	v.snapshot = snapshot
	v.feed = nil
}

func (v *view) reduce(update state.Update) {
	for _, change := range update.Changes {
		switch {
		case change.Type == state.ChangeApproval:
			v.subjectOf = subjectKey{}
		case v.feed == nil:
		case change.Type == state.ChangeRemove && slices.ContainsFunc(change.ItemIDs, v.missed):
			v.feed = nil
			v.divider = "The conversation is now"
		case change.Type == state.ChangeSnapshot && change.Snapshot != nil && !v.continuedBy(change.Snapshot):
			v.feed = nil
			v.divider = "Caught up"
		}
	}
	v.snapshot.Reduce(update)
}

// missed reports whether the scrollback would mislead once this item is removed.
// The folded reasoning of a reply that is retried is not worth starting over for.
func (v *view) missed(id string) bool {
	i := v.snapshot.ItemIndex(id)
	return v.feed.Printed(id) && (i < 0 || v.snapshot.Items[i].Kind != state.ItemReasoning)
}

// continuedBy reports whether a snapshot only adds to what was printed.
func (v *view) continuedBy(next *state.Snapshot) bool {
	for _, item := range slices.Backward(v.snapshot.Items) {
		if v.feed.Printed(item.ID) {
			return next.ItemIndex(item.ID) >= 0 && (v.feed.Printed(next.Items[0].ID) || next.Items[0].Open())
		}
	}
	return !next.HasMore
}

func (v *view) draw(look transcript.Look, height int) (finished []string, s shown) {
	if v.snapshot.Session.ID == "" {
		return nil, s
	}
	s.aside = v.pinAside(look)
	if v.feed == nil {
		finished, s.open = v.startOver(look, height)
	} else {
		v.feed.SetLook(look)
		v.feed.Held = s.aside.id
		finished, s.open = v.feed.Advance(&v.snapshot)
	}
	s.session = v.snapshot.Session
	s.offersRetry = v.snapshot.OffersRetry()
	s.approvals = slices.Clone(v.snapshot.Approvals)
	s.comments = v.snapshot.Comments
	for _, item := range v.snapshot.Items {
		switch {
		case item.Queued():
			s.queued = append(s.queued, item)
		case item.Kind == state.ItemAssistant && item.Text != "":
			s.lastReply = item.Text
		case item.Kind == state.ItemTool && item.Open():
			s.commandRuns = true
		case item.Kind == state.ItemNotice, item.Tool != nil && !onlyLooks(item.Tool.Kind):
			s.lastEnded = item.ID
		}
	}
	if len(s.approvals) > 0 {
		look.Width -= dockMargin
		key := subjectKey{approvalID: s.approvals[0].ID, look: look}
		if amended := s.approvals[0].Review.Amended; amended != nil {
			key.amended = *amended
		}
		if key != v.subjectOf {
			v.subject, v.subjectOf = look.Subject(s.approvals[0]), key
		}
		s.subject = v.subject
	}
	return finished, s
}

func onlyLooks(kind state.ToolKind) bool { return kind == state.ToolRead || kind == state.ToolSearch }

// startOver prints a divider and the transcript's tail.
func (v *view) startOver(look transcript.Look, height int) (finished, open []string) {
	v.feed = transcript.NewFeed(look)
	v.feed.Held = v.pin.id
	cut := v.snapshot.HasMore
	for _, item := range v.snapshot.Items[:max(len(v.snapshot.Items)-tailItems, 0)] {
		if !item.Open() {
			v.feed.Skip(item.ID)
			cut = true
		}
	}
	tail, open := v.feed.Advance(&v.snapshot)
	if limit := tailScreens * height; len(tail) > limit {
		tail = tail[len(tail)-limit:]
		cut = true
	}
	if v.divider != "" {
		finished = []string{"", look.Theme.Heading(styled.Bold.Paint(v.divider), look.Width)}
	}
	if cut {
		finished = append(finished, look.Theme.Muted.Paint("  … the pager has what came before"))
	}
	return append(finished, tail...), open
}

// trim lets go of old items, in batches.
func (v *view) trim() {
	if len(v.snapshot.Items) < 2*keptItems {
		return
	}
	n := 0
	for ; n < len(v.snapshot.Items)-keptItems && v.feed.Printed(v.snapshot.Items[n].ID); n++ {
		v.feed.Forget(v.snapshot.Items[n].ID)
	}
	v.snapshot.Items = slices.Delete(v.snapshot.Items, 0, n)
	v.snapshot.HasMore = v.snapshot.HasMore || n > 0
}
