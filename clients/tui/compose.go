package tui

import (
	"slices"
	"strings"
	"time"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/server/api"
	"agentls/session/state"
)

// attached takes a session's draft. What was typed while it opened goes after that.
func (a *app) attached(composer *conn.Composer, draft state.Draft) {
	a.closePager()
	if a.history.at > 0 {
		a.editor.SetDraft(a.draft())
	}
	a.composer, a.published, a.history, a.dock = composer, draft, history{}, dock{}
	if a.editor.Empty() && len(draft.Text) <= editor.MaxUnfolded {
		a.editor.SetDraft(draft)
	} else if !draft.Empty() {
		a.editor.Prepend(state.Unsent{Prompts: []string{draft.Text}, Attachments: draft.Attachments})
	}
	a.bindShell()
	a.release()
}

// sessionWait is how long a client that is quitting waits for its session to open.
const sessionWait = 3 * time.Second

// awaitSession makes a draft of what was typed before a quick quit. Prompts that were held back stay unsent.
func (a *app) awaitSession() {
	held := a.outbox
	defer func() { a.outbox = held }()
	for deadline := time.After(sessionWait); a.composer == nil; {
		select {
		case <-deadline:
			return
		case event := <-a.client.Events():
			switch event := event.(type) {
			case conn.Callback:
				event()
			case conn.Attached:
				a.session, a.outbox = event.Snapshot.Session, nil
				a.attached(event.Composer, event.Snapshot.Draft)
			}
		}
	}
}

// receiveDraft shows a draft that was written elsewhere.
func (a *app) receiveDraft(update state.Update) {
	draft, replace := a.composer.Receive(update)
	if returned := a.composer.Returned(); len(returned.Prompts) > 0 {
		defer a.putBack(returned, nil)
	}
	if !a.holding {
		if replace {
			a.showDraft(draft)
		}
		return
	}
	// A command such as /stop hands text back through the draft, before it answers.
	for _, change := range update.Changes {
		if change.Draft != nil && !change.Own {
			a.handedBack = *change.Draft
		}
	}
}

// catchUpDraft shows a draft that had to wait for an answer.
func (a *app) catchUpDraft() {
	if a.composer == nil || a.holding {
		return
	}
	a.publish() // The answer may have put text back.
	if draft, replace := a.composer.CatchUp(); replace {
		a.showDraft(draft)
	}
}

func (a *app) showDraft(draft state.Draft) {
	a.editor.SetDraft(draft)
	a.published, a.history = a.editor.Draft(), history{}
}

// release sends what was held back.
func (a *app) release() {
	a.holding, a.edited = false, true
	for len(a.outbox) > 0 && !a.holding {
		prompt := a.outbox[0]
		a.outbox = a.outbox[1:]
		a.send(prompt)
	}
}

func (a *app) publish() {
	a.dock.publishReview()
	if !a.edited || a.holding {
		return
	}
	a.edited = false
	draft := a.draft()
	if draft.Text != a.published.Text || draft.Cursor != a.published.Cursor || !slices.Equal(draft.Attachments, a.published.Attachments) {
		a.published = draft
		a.composer.Edit(draft)
	}
}

func (a *app) flushDraft() {
	if a.publish(); a.composer != nil {
		a.composer.Flush()
	}
}

// takeText returns what the composer held, and leaves it only the text that the history had put aside.
func (a *app) takeText() state.Draft {
	draft := a.editor.Draft()
	a.editor.Reset()
	if aside := a.history.aside(draft); !aside.Empty() {
		a.editor.SetDraft(aside)
	}
	a.menu, a.history, a.edited = menu{}, history{}, true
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
	if a.holding {
		a.outbox = append(a.outbox, prompt)
	} else {
		a.send(prompt)
	}
}

// sendWait is how long a prompt may be out of sight before it is shown as being sent.
const sendWait = 2 * time.Second

func (a *app) send(prompt api.SendParams) {
	command := strings.HasPrefix(prompt.Text, "/")
	a.dock.publishReview()
	a.holding, a.published = command, state.Draft{}
	a.unanswered = append(a.unanswered, &prompt)
	late := time.AfterFunc(sendWait, func() { a.update(func() { a.late = len(a.unanswered) > 0 }) })
	a.composer.Submit(prompt, func(sent state.Sent, err error) {
		late.Stop()
		a.unanswered = slices.DeleteFunc(a.unanswered, func(p *api.SendParams) bool { return p == &prompt })
		a.late = a.late && len(a.unanswered) > 0
		if err != nil {
			a.putBack(state.Unsent{Prompts: []string{prompt.Text}, Attachments: prompt.Attachments}, err)
		}
		if command {
			a.commandAnswered(sent)
		} else if sent.Pick != "" { // A command can follow the prompt that /undo handed back.
			a.pickForCommand(sent.Pick)
		}
	})
}

// unsent returns the submitted texts that no server has acknowledged, oldest first.
func (a *app) unsent() (texts []string) {
	for _, prompt := range a.unanswered {
		texts = append(texts, prompt.Text)
	}
	for _, prompt := range a.outbox {
		texts = append(texts, prompt.Text)
	}
	return texts
}

func (a *app) commandAnswered(sent state.Sent) {
	a.putBack(state.Unsent{Prompts: []string{a.handedBack.Text}, Attachments: a.handedBack.Attachments}, nil)
	a.handedBack = state.Draft{}
	if sent.SwitchTo != "" {
		a.switchTo(conn.Target{SessionID: sent.SwitchTo})
		return
	}
	if sent.Pick != "" {
		a.pickForCommand(sent.Pick)
	}
	a.release()
}

// switchTo holds prompts back until the session is open, or has failed to.
func (a *app) switchTo(target conn.Target) {
	a.holding = true
	a.client.Open(target, func(err error) {
		a.report(err)
		a.release()
	})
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
		a.quitArmed, a.hint = true, "Press "+a.keys.Key(keymap.Interrupt)+" again to quit"
	}
}

func (a *app) takeBack() {
	if len(a.queued) > 0 {
		conn.Go(a.client, api.ChatTakeBack, api.TakeBackParams{SessionID: a.session.ID}, a.putBack)
	}
}

// cycleMode leaves auto out: a mode in which nothing asks is chosen by name.
func (a *app) cycleMode() {
	if a.composer == nil {
		return
	}
	a.flushDraft() // The new mode may answer an approval.
	modes := []state.Mode{state.ModeAsk, state.ModeEdit, state.ModePlan}
	a.session.Mode = modes[(slices.Index(modes, a.session.Mode)+1)%len(modes)]
	conn.Go(a.client, api.SessionConfigure, api.ConfigureParams{SessionID: a.session.ID, Mode: a.session.Mode}, func(_ api.Null, err error) {
		a.report(err)
		a.redrawTranscript()
	})
}
