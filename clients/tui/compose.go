package tui

import (
	"slices"
	"strings"
	"time"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/internal/base/cut"
	"agentls/server/api"
	"agentls/session/state"
)

// attached takes a session's draft. What was typed while it opened goes after that.
func (a *app) attached(composer *conn.Composer, draft state.Draft) {
	a.closePager()
	a.closeSheets()
	if a.history.at > 0 {
		a.editor.SetDraft(a.draft())
	}
	waiting := a.composer.HandOver()
	a.composer = composer
	a.published = draft
	a.edited = true
	a.history, a.dock = history{}, dock{}
	if a.editor.Empty() && len(draft.Text) <= editor.MaxUnfolded {
		a.editor.SetDraft(draft)
	} else if !draft.Empty() {
		a.editor.Prepend(state.Unsent{Prompts: []string{draft.Text}, Attachments: draft.Attachments})
	}
	a.bindShell()
	for _, prompt := range waiting {
		a.send(prompt)
	}
	if next := a.sheets.next; next != nil {
		a.sheets.next = nil
		a.showView(*next)
	}
}

// sessionWait is how long a client that is quitting waits for its session to open.
const sessionWait = 3 * time.Second

// awaitSession lets the input that the composer holds back reach its session.
func (a *app) awaitSession() {
	for deadline := time.After(sessionWait); a.composer.Holding(); {
		select {
		case <-deadline:
			return
		case event := <-a.client.Events():
			switch event := event.(type) {
			case conn.Callback:
				event()
			case conn.Updated:
				a.receiveDraft(event.Update)
			case conn.Attached:
				a.session = event.Snapshot.Session
				a.attached(event.Composer, event.Snapshot.Draft)
			}
		}
	}
}

// receiveDraft shows a draft that was written elsewhere.
func (a *app) receiveDraft(update state.Update) {
	if draft, replace := a.composer.Receive(update); replace {
		a.showDraft(draft)
	}
	if returned := a.composer.Returned(); len(returned.Prompts) > 0 {
		a.putBack(returned, nil)
	}
}

// catchUpDraft shows a draft that had to wait for an answer.
func (a *app) catchUpDraft() {
	a.publish() // The answer may have put text back.
	if draft, replace := a.composer.CatchUp(); replace {
		a.showDraft(draft)
	}
}

func (a *app) showDraft(draft state.Draft) {
	a.editor.SetDraft(draft)
	a.published = a.editor.Draft()
	a.history = history{}
}

func (a *app) publish() {
	a.dock.publishReview()
	if !a.edited {
		return
	}
	a.edited = false
	draft := a.draft()
	sameText := draft.Text == a.published.Text && draft.Cursor == a.published.Cursor
	if !sameText || !slices.Equal(draft.Attachments, a.published.Attachments) {
		a.published = draft
		a.composer.Edit(draft)
	}
}

func (a *app) flushDraft() {
	a.publish()
	a.composer.Flush()
}

// takeText returns what the composer held, and leaves it only the text that the history had put aside.
func (a *app) takeText() state.Draft {
	draft := a.editor.Draft()
	a.editor.Reset()
	if aside := a.history.aside(draft); !aside.Empty() {
		a.editor.SetDraft(aside)
	}
	a.menu, a.history = menu{}, history{}
	a.edited = true
	return draft
}

// putBack returns text to the composer, before what was typed since.
func (a *app) putBack(unsent state.Unsent, err error) {
	a.report(err)
	a.editor.Prepend(unsent)
	a.edited = true
}

func (a *app) submit(steer bool) {
	if draft := a.editor.Draft(); strings.TrimSpace(draft.Text) == "" && len(draft.Attachments) == 0 {
		return
	}
	draft := a.takeText()
	if text := strings.TrimSpace(draft.Text); text == "/exit" || text == "/quit" {
		a.quit(nil)
		return
	}
	prompt := api.SendParams{Text: draft.Text, Attachments: draft.Attachments}
	if steer {
		prompt.Delivery = state.DeliverySteer
	}
	a.send(prompt)
}

// sendWait is how long a prompt may be out of sight before it is shown as being sent.
const sendWait = 2 * time.Second

func (a *app) send(prompt api.SendParams) {
	a.dock.publishReview()
	if !prompt.Force {
		a.published = state.Draft{}
	}
	late := time.AfterFunc(sendWait, func() { a.update(func() { a.late = len(a.composer.Unsent()) > 0 }) })
	typed := a.editor.Text()
	a.composer.Submit(prompt, func(sent state.Sent, back state.Unsent, err error) {
		late.Stop()
		// A view that opens under moving fingers would take the letters for its keys.
		if sent.View != nil && (a.editor.Text() != typed || a.picker != nil || a.sheets.top() != nil) {
			sent.View = nil
			a.print(a.look().Remark("You had gone on, so its view stayed closed; " + commandOf(prompt) + " opens it"))
		}
		a.late = a.late && len(a.composer.Unsent()) > 0
		a.putBack(back, err)
		a.publish()
		a.follow(sent, state.Unsent{})
	})
}

func commandOf(prompt api.SendParams) string {
	command, _, _ := strings.Cut(cut.FirstLine(strings.TrimSpace(prompt.Text)), " ")
	return command
}

// follow goes where the answer to a prompt leads. If that is a session which does not open, left is put back.
func (a *app) follow(sent state.Sent, left state.Unsent) {
	switch {
	case sent.SwitchTo != "":
		a.sheets.next = sent.View
		a.client.Open(conn.Target{SessionID: sent.SwitchTo}, func(err error) {
			a.sheets.next = nil
			a.putBack(left, err)
		})
	case sent.Pick != "":
		a.pickForCommand(sent.Pick)
	case sent.View != nil:
		a.showView(*sent.View)
	}
}

func (a *app) stop() {
	if a.busy() || a.commandRuns {
		a.flushDraft()
		conn.Go(a.client, api.ChatCancel, a.sessionParams(), a.putBack)
	}
}

func (a *app) interrupt() {
	switch {
	case !a.field().Empty():
		a.field().KillAll()
		a.typed()
		a.hint = "Cleared; " + a.keys.Key(keymap.Yank) + " brings it back"
	case a.dock.noting() && !a.editor.Empty():
		a.dock.deselect()
	case a.quitArmed:
		a.quit(nil)
	default:
		a.stop()
		a.quitArmed = true
		a.hint = "Press " + a.keys.Key(keymap.Interrupt) + " again to quit"
	}
}

func (a *app) takeBack() {
	if len(a.queued) > 0 {
		conn.Go(a.client, api.ChatTakeBack, api.TakeBackParams{SessionID: a.session.ID}, a.putBack)
	}
}

// cycleMode leaves auto out: a mode in which nothing asks is chosen by name.
func (a *app) cycleMode() {
	if !a.inSession() {
		return
	}
	a.flushDraft() // The new mode may answer an approval.
	modes := []state.Mode{state.ModeAsk, state.ModeEdit, state.ModePlan}
	a.session.Mode = modes[(slices.Index(modes, a.session.Mode)+1)%len(modes)]
	params := api.ConfigureParams{SessionID: a.session.ID, Mode: a.session.Mode}
	conn.Go(a.client, api.SessionConfigure, params, func(_ api.Null, err error) {
		a.report(err)
		a.redrawTranscript()
	})
}
