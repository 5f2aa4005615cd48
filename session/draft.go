package session

import (
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/session/state"
)

// UpdateDraft makes a composer's state the draft, and returns the draft's version.
// The draft's own Version is the one that the writer had seen.
func (s *Session) UpdateDraft(client *Client, draftSeq int64, draft state.Draft, keepAttachments bool) (int64, error) {
	if err := checkPrompt(draft.Text, draft.Attachments); err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if client.Advance(s.id, draftSeq) {
		if draft.Version < s.view.Draft.Version {
			s.rescueDraft(client, draft.Text)
		}
		s.changeDraft(client, draft, keepAttachments)
	}
	return s.view.Draft.Version, nil
}

// rescueDraft puts another client's draft into the prompt history before text displaces it.
func (s *Session) rescueDraft(client *Client, text string) {
	if displaced := s.view.Draft.Text; s.draftWriter != client && !strings.Contains(text, displaced) {
		s.unsaved.prompts = append(s.unsaved.prompts, PastPrompt{Text: displaced})
	}
}

func (s *Session) setDraft(writer *Client, draft state.Draft) { s.changeDraft(writer, draft, false) }

func (s *Session) changeDraft(writer *Client, draft state.Draft, keepAttachments bool) {
	draft.Version = s.view.Draft.Version + 1
	draft.Cursor = cut.Boundary(draft.Text, draft.Cursor)
	wasEmpty := s.view.Draft.Empty()
	s.draftWriter, s.touchedAt = writer, now()
	s.publish(state.Change{Type: state.ChangeDraft, Draft: &draft, KeepAttachments: keepAttachments})
	if s.view.Session.Title == "" && wasEmpty != s.view.Draft.Empty() {
		s.manager.watchers.notify()
	}
}

// handBack puts what the person typed, and the model never got, into the composer, ahead of what is there.
func (s *Session) handBack(unsent state.Unsent) {
	draft := s.view.Draft
	texts := slices.DeleteFunc(append(slices.Clone(unsent.Prompts), draft.Text), func(text string) bool { return text == "" })
	draft.Text = strings.Join(texts, "\n\n")
	draft.Cursor = len(draft.Text)
	draft.Attachments = slices.Concat(unsent.Attachments, draft.Attachments)
	if draft.Text != s.view.Draft.Text || len(unsent.Attachments) > 0 {
		s.setDraft(nil, draft)
	}
}

// seenBy returns the change that has just been applied, as one client gets it.
func (s *Session) seenBy(client *Client, change state.Change) state.Change {
	switch change.Type {
	case state.ChangeDraft:
		change.Own = client == s.draftWriter
	case state.ChangeReview:
		change.Own = client == s.approvals[change.ApprovalID].reviewer
	}
	if change.KeepAttachments && !change.Own {
		change.Draft, change.KeepAttachments = new(s.view.Draft), false
	}
	return change
}

// PromptHistory returns the folder's earlier prompts that contain query, newest first.
func (s *Session) PromptHistory(query string, limit int) ([]string, error) {
	s.mu.Lock()
	s.saveOrWarn()
	s.mu.Unlock()
	return s.manager.store.Prompts(s.origin, query, pageSize(limit))
}

// resubmitted clears what a composer wrote before a submit that it now sends again:
// after a reconnection, the updates that went before it come again too. It takes the lock.
func (s *Session) resubmitted(client *Client, draftSeq int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if client.Advance(s.id, draftSeq) && s.draftWriter == client {
		s.setDraft(client, state.Draft{})
	}
}
