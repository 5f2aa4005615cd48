package testbed

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/stretchr/testify/assert"

	"agentls/server/api"
	"agentls/session/state"
)

// view is what an editor knows of a session.
type view struct {
	snapshot state.Snapshot
	changes  []state.Change
}

func (e *Editor) reduce(message Message) {
	id, err := strconv.Atoi(string(message.ID))
	if err == nil && message.answers(id) && message.Error == nil && id < len(e.methods) {
		var opened api.OpenResult
		switch e.methods[id] {
		case string(api.SessionOpen):
			assert.NoError(e.t, json.Unmarshal(message.Result, &opened))
		case string(api.SessionNew), string(api.SessionAttach):
			assert.NoError(e.t, json.Unmarshal(message.Result, &opened.Snapshot))
		}
		if id := opened.Snapshot.Session.ID; id != "" {
			e.sessions[id] = &view{snapshot: opened.Snapshot}
		}
	}
	if message.Method != string(api.SessionUpdate) {
		return
	}
	var update state.Update
	assert.NoError(e.t, json.Unmarshal(message.Params, &update))
	if v := e.sessions[update.SessionID]; assert.NotNil(e.t, v, "an update came before its snapshot") {
		assert.Greater(e.t, update.Seq, v.snapshot.Seq, "seq must grow")
		v.snapshot.Reduce(update)
		v.changes = append(v.changes, update.Changes...)
	}
}

// Session is a session as one editor sees it.
type Session struct {
	Editor *Editor
	ID     string
}

// NewSession starts a session.
func (e *Editor) NewSession(params api.NewParams) *Session {
	e.t.Helper()
	return &Session{Editor: e, ID: Call(e, api.SessionNew, params).Session.ID}
}

// Attach attaches to a session.
func (e *Editor) Attach(id string) *Session {
	e.t.Helper()
	Call(e, api.SessionAttach, api.AttachParams{SessionID: id})
	return &Session{Editor: e, ID: id}
}

// State returns the snapshot with the updates so far.
func (s *Session) State() state.Snapshot {
	return s.Await("nothing", func(state.Snapshot) bool { return true })
}

// Changes returns the changes since the editor attached.
func (s *Session) Changes() []state.Change {
	s.Editor.mu.Lock()
	defer s.Editor.mu.Unlock()
	return slices.Clone(s.Editor.sessions[s.ID].changes)
}

// Await waits until the state meets a condition, and returns it.
func (s *Session) Await(what string, holds func(state.Snapshot) bool) (snapshot state.Snapshot) {
	s.Editor.t.Helper()
	s.Editor.until(func() string {
		shown, _ := json.MarshalIndent(snapshot, "", " ") // It was decoded from JSON.
		return what + " in " + string(shown[:min(len(shown), 8000)])
	}, func() bool {
		snapshot = s.Editor.sessions[s.ID].snapshot.Clone()
		return holds(snapshot)
	})
	return snapshot
}

// Send sends a prompt as a program does, and returns its item's id.
func (s *Session) Send(text string) string {
	s.Editor.t.Helper()
	return Call(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: text}).ItemID
}

// Turn sends a prompt or a slash command, and returns the state once it is done.
func (s *Session) Turn(text string) state.Snapshot {
	s.Editor.t.Helper()
	return s.AwaitIdle(s.Send(text))
}

// AwaitIdle waits until the item is closed and the session is idle.
func (s *Session) AwaitIdle(itemID string) state.Snapshot {
	s.Editor.t.Helper()
	return s.Await("the end of the turn", func(now state.Snapshot) bool {
		i := now.ItemIndex(itemID)
		return i >= 0 && !now.Items[i].Open() && now.Session.Status == state.SessionIdle
	})
}

// AwaitApproval returns the oldest approval that waits.
func (s *Session) AwaitApproval() state.Approval {
	s.Editor.t.Helper()
	return s.Await("an approval", func(now state.Snapshot) bool { return len(now.Approvals) > 0 }).Approvals[0]
}

// Respond answers an approval, and waits until it is seen to close.
func (s *Session) Respond(approval state.Approval, answer state.Answer) {
	s.Editor.t.Helper()
	Call(s.Editor, api.ApprovalRespond, api.RespondParams{SessionID: s.ID, ApprovalID: approval.ID, Answer: answer})
	s.Await("the approval to close", func(now state.Snapshot) bool {
		return !slices.ContainsFunc(now.Approvals, func(a state.Approval) bool { return a.ID == approval.ID })
	})
}
