package board

import (
	"fmt"
	"slices"

	"agentls/clients/conn"
	"agentls/clients/tui/changes"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/sheet"
	"agentls/server/api"
	"agentls/session/state"
)

// Press handles a key.
func (b *Board) Press(key sheet.Key) {
	b.landing = ""
	if b.footer.Press(key) {
		return
	}
	actions := b.actions()
	switch i := slices.IndexFunc(actions, func(a Action) bool { return a.Key == key.Name }); {
	case i >= 0:
		actions[i].Do()
	case key.Closes(), key.Action == keymap.Tasks:
		b.host.Close(b)
	case key.Name != "d":
		b.selected = max(min(b.selected+key.Moves(b.page), len(b.rows)-1), 0)
	}
}

func (b *Board) actions() (actions []Action) {
	offer := func(can bool, key, hint string, do func()) {
		if can {
			actions = append(actions, Action{key, hint, do})
		}
	}
	offer(b.unlisted() != nil, "A", "answer this session", func() { b.answer(b.host.Scene().Session.ID) })
	if len(b.rows) == 0 {
		return actions
	}
	row := b.rows[b.selected]
	id, next := row.Session.ID, b.nextWaiting()
	offer(row.Approval != nil, "a", "answer", func() { b.answer(id) })
	offer(!row.Session.External, "enter", "open", func() { b.host.Follow(state.Sent{SwitchTo: id}) })
	offer(!row.Session.External, "d", "diff", func() { b.host.Open(changes.New(b.host, row.Session, scopeOf(row))) })
	offer(row.CanLand, "l", "land", func() { b.land(row) })
	offer(row.CanStop, "s", "stop", func() {
		b.footer.Ask(fmt.Sprintf("Stop “%s”?", row.Name()), func() { b.call(api.TasksStop, id, "Stopping…") })
	})
	offer(!row.CanStop && row.State == state.TaskFailed && row.Attempt == nil, "x", "dismiss", func() {
		b.call(api.TasksStop, id, "")
	})
	offer(next >= 0, "tab", "next waiting", func() { b.selected = next })
	return append(actions, b.kind.Actions(row)...)
}

// scopeOf leaves the choice to the view, unless the row's worktree may be gone.
func scopeOf(row Row) *state.Scope {
	if row.Gone || row.State == state.TaskDone {
		return &state.Scope{Kind: state.ScopeSession}
	}
	return nil
}

// nextWaiting returns the index of the next other row that needs an answer, or -1.
func (b *Board) nextWaiting() int {
	for step := 1; step < len(b.rows); step++ {
		if i := (b.selected + step) % len(b.rows); b.rows[i].State == state.TaskWaiting {
			return i
		}
	}
	return -1
}

func (b *Board) land(row Row) {
	scene, id := b.host.Scene(), row.Session.ID
	b.footer.Ask(fmt.Sprintf("Land “%s” in %s?", row.Name(), scene.Short(row.Session.Folder())), func() {
		b.landing, b.known = id, nil
		for _, asks := range []string{id, scene.Session.ID} {
			if _, approval := b.asking(asks); approval != nil {
				b.known = append(b.known, approval.ID)
			}
		}
		b.call(api.TasksLand, id, "Landing…")
	})
}

func (b *Board) call(method api.Request[api.SessionParams, api.TaskResult], sessionID, meanwhile string) {
	b.footer.Say(meanwhile)
	conn.Go(b.host.Client(), method, api.SessionParams{SessionID: sessionID}, func(result api.TaskResult, err error) {
		if b.left {
			b.host.PutBack("", err)
			return
		}
		if result.Asks { // The row and its card say that, and only for as long as it is so.
			result.Text = ""
		} else if method == api.TasksLand && err == nil {
			b.landed[sessionID] = true
		}
		b.footer.Say(result.Text)
		b.footer.Fail(err)
		b.fetch()
	})
}
