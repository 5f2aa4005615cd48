package session

import (
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/session/client"
	"agentls/session/state"
)

// UpdateDraft makes a composer's state the draft, and returns the draft's version.
// The draft's own Version is the one that the writer had seen.
func (s *Session) UpdateDraft(c *client.Client, seq int64, draft state.Draft, keepAttachments bool) (int64, error) {
	if err := checkPrompt(draft.Text, draft.Attachments); err != nil {
		return 0, err
	}
	return guarded.Get(&s.state, func(l *locked) int64 {
		if c.Advance(s.id, seq) {
			if draft.Version < l.view.Draft.Version {
				l.rescueDraft(c, draft.Text)
			}
			l.setDraft(c, draft, keepAttachments)
		}
		return l.view.Draft.Version
	}), nil
}

// PromptHistory returns the earlier prompts that contain query, newest first: its own, then the folder's unless own.
func (s *Session) PromptHistory(query string, own bool, limit int) ([]string, error) {
	s.state.With((*locked).saveOrWarn)
	return s.manager.store.Prompts(s.id, s.origin, query, own, pageSize(limit))
}

// rescueDraft puts another client's draft into the prompt history before text displaces it.
func (l *locked) rescueDraft(c *client.Client, text string) {
	if displaced := l.view.Draft.Text; l.draftWriter != c && !strings.Contains(text, displaced) {
		l.unsaved.prompts = append(l.unsaved.prompts, PastPrompt{Text: displaced})
	}
}

// setDraft takes a nil writer for the session's own change.
func (l *locked) setDraft(writer *client.Client, draft state.Draft, keepAttachments bool) {
	wasEmpty := l.view.Draft.Empty()
	draft.Version = l.view.Draft.Version + 1
	draft.Cursor = cut.Boundary(draft.Text, draft.Cursor)
	l.draftWriter = writer
	l.touchedAt = now()
	l.publish(state.Change{Type: state.ChangeDraft, Draft: &draft, KeepAttachments: keepAttachments})
	if l.view.Session.Title == "" && wasEmpty != l.view.Draft.Empty() {
		l.session.manager.watchers.Notify()
	}
}

// handBack puts what the person typed, and the model never got, into the composer, ahead of what is there.
func (l *locked) handBack(unsent state.Unsent) {
	draft := l.view.Draft
	texts := append(slices.Clone(unsent.Prompts), draft.Text)
	draft.Text = strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
	draft.Cursor = len(draft.Text)
	draft.Attachments = slices.Concat(unsent.Attachments, draft.Attachments)
	if draft.Text != l.view.Draft.Text || len(unsent.Attachments) > 0 {
		l.setDraft(nil, draft, false)
	}
}

// seenBy returns the change that has just been applied, as one client gets it.
func (l *locked) seenBy(c *client.Client, change state.Change) state.Change {
	switch change.Type {
	case state.ChangeDraft:
		change.Own = c == l.draftWriter
	case state.ChangeReview:
		change.Own = c == l.approvals[change.ApprovalID].reviewer
	}
	// A browser may be on a line that takes many seconds for a photo.
	if change.KeepAttachments && !change.Own && !c.Browser {
		change.Draft = new(l.view.Draft)
		change.KeepAttachments = false
	}
	return change
}
