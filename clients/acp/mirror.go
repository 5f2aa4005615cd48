package acp

import (
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/session/state"
)

// mirror remembers what the editor has been told, and turns a newer view into the difference.
type mirror struct {
	session  state.Session
	open     map[string]state.Item
	closed   map[string]bool
	warnings map[problem.Problem]bool
	sandbox  conn.SandboxNews
}

func newMirror(session state.Session) mirror {
	return mirror{
		session: session,
		open:    map[string]state.Item{}, closed: map[string]bool{}, warnings: map[problem.Problem]bool{},
	}
}

// updates returns what is new in view, but for the items that skip names.
func (m *mirror) updates(view state.Snapshot, skip func(state.Item) bool) (updates []sdk.SessionUpdate) {
	for _, item := range view.Items {
		if m.closed[item.ID] || item.Queued() {
			continue
		}
		if skip == nil || !skip(item) {
			updates = append(updates, itemUpdates(view.Session.Cwd, m.open[item.ID], item)...)
		}
		if item.Open() {
			m.open[item.ID] = item
		} else {
			m.closed[item.ID] = true
			delete(m.open, item.ID)
		}
	}
	// ACP cannot take a call back, so one that has left the transcript is shown as done.
	for id, was := range m.open {
		if was.Tool != nil && view.ItemIndex(id) < 0 {
			gone := was
			gone.Status = state.ItemDone
			updates = append(updates, itemUpdates(view.Session.Cwd, was, gone)...)
			delete(m.open, id)
		}
	}
	return append(updates, m.sessionUpdates(view.Session)...)
}

func (m *mirror) sessionUpdates(now state.Session) (updates []sdk.SessionUpdate) {
	if now.Mode != m.session.Mode {
		mode := &sdk.SessionCurrentModeUpdate{CurrentModeId: sdk.SessionModeId(now.Mode)}
		updates = append(updates, sdk.SessionUpdate{CurrentModeUpdate: mode})
	}
	if now.Title != m.session.Title {
		info := &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(safetext.Line(now.Title))}
		updates = append(updates, sdk.SessionUpdate{SessionInfoUpdate: info})
	}
	if usage := now.Usage; usage != m.session.Usage && usage.ContextWindow > 0 {
		updates = append(updates, sdk.SessionUpdate{UsageUpdate: &sdk.SessionUsageUpdate{
			Used: usage.ContextTokens, Size: usage.ContextWindow, Cost: &sdk.Cost{Amount: usage.Cost, Currency: "USD"},
		}})
	}
	// An editor shows text only within a turn. Other warnings come back as the turn's error.
	for _, warning := range now.Warnings {
		if warning.Skipped && now.Status != state.SessionIdle && !m.warnings[warning] {
			m.warnings[warning] = true
			updates = append(updates, noticeUpdate(warning.Message))
		}
	}
	if now.Status != state.SessionIdle {
		for _, news := range m.sandbox.News(now) {
			updates = append(updates, noticeUpdate(safetext.Text(news)))
		}
	}
	m.session = now
	return updates
}

// itemUpdates returns the step from an item as it was last told, which may be the zero Item, to now.
func itemUpdates(cwd string, was, now state.Item) []sdk.SessionUpdate {
	added := safetext.Text(strings.TrimPrefix(now.Text, was.Text))
	var update sdk.SessionUpdate
	switch {
	case now.Kind == state.ItemTool && was.ID == "":
		start := sdk.StartToolCall(sdk.ToolCallId(now.ID), toolTitle(*now.Tool))
		return []sdk.SessionUpdate{start, toolUpdate(cwd, now)}
	case now.Kind == state.ItemTool && (now.Text != was.Text || now.Status != was.Status || now.Tool != was.Tool):
		update = toolUpdate(cwd, now)
	case now.Kind == state.ItemPlan && !slices.Equal(was.Plan, now.Plan):
		update = planUpdate(now.Plan)
	case added == "":
		return nil
	case now.Kind == state.ItemUser:
		update = sdk.UpdateUserMessageText(added)
	case now.Kind == state.ItemAssistant, now.Kind == state.ItemAside:
		update = sdk.UpdateAgentMessageText(added)
	case now.Kind == state.ItemReasoning:
		update = sdk.UpdateAgentThoughtText(added)
	case now.Kind == state.ItemNotice:
		update = noticeUpdate(added)
	default:
		return nil
	}
	return []sdk.SessionUpdate{update}
}
