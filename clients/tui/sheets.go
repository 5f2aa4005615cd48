package tui

import (
	"slices"
	"time"

	"agentls/clients/conn"
	"agentls/clients/tui/attempts"
	"agentls/clients/tui/changes"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/sheet"
	"agentls/clients/tui/tasks"
	"agentls/clients/tui/weblink"
	"agentls/session/state"
)

// sheets are the views that lie over the conversation, on the alternate screen. The last one has the keys.
type sheets struct {
	stack  []sheet.Sheet
	canvas *screen.Canvas
	// next is the view to show in the session that is being opened.
	next *state.View
}

func (s *sheets) top() sheet.Sheet {
	if len(s.stack) == 0 {
		return nil
	}
	return s.stack[len(s.stack)-1]
}

func (a *app) showView(view state.View) {
	if !a.inSession() || a.closed {
		return
	}
	h := host{a}
	switch view.Kind {
	case state.ViewTasks:
		h.Open(tasks.New(h))
	case state.ViewAttempts:
		h.Open(attempts.New(h))
	case state.ViewChanges:
		h.Open(changes.New(h, a.session, view.Scope))
	case state.ViewWeb:
		h.Open(weblink.New(h))
	}
}

func (a *app) cover() {
	if !a.away {
		a.useAltScreen(true)
	}
	a.sheets.canvas = screen.NewCanvas(a.terminal, a.width)
}

func (a *app) uncover() {
	if !a.away {
		a.useAltScreen(false)
	}
	a.canvas.Resize(a.width)
}

func (a *app) closeSheets() {
	if len(a.sheets.stack) > 0 {
		host{a}.Close(a.sheets.stack[0])
	}
}

func (a *app) tellSheets(news sheet.News) {
	for _, s := range slices.Clone(a.sheets.stack) {
		s.Follow(news)
	}
}

// sheetFrame fills the window with the top sheet, and a picker below it.
func (a *app) sheetFrame() screen.Frame {
	frame := a.sheets.top().Frame()
	if a.picker != nil {
		picker := a.pickerFrame(a.height - 1)
		above := frame.Rows[:min(max(a.height-len(picker.Rows), 0), len(frame.Rows))]
		frame = screen.Frame{Rows: slices.Concat(above, picker.Rows), Row: len(above) + picker.Row, Col: picker.Col}
	}
	first := min(max(len(frame.Rows)-a.height, 0), frame.Row)
	frame.Rows, frame.Row = frame.Rows[first:min(len(frame.Rows), first+a.height)], frame.Row-first
	return frame
}

// host is the app as a sheet sees it.
type host struct{ a *app }

func (h host) Client() *conn.Client { return h.a.client }

func (h host) Key(action keymap.Action) string { return h.a.keys.Key(action) }

func (h host) Copy(text string) { h.a.copy(text) }

func (h host) Beside(work func() (change func())) {
	go func() {
		defer h.a.restoreOnPanic()
		h.a.update(work())
	}()
}

func (h host) After(wait time.Duration, change func()) {
	time.AfterFunc(wait, func() { h.a.update(change) })
}

func (h host) Scene() sheet.Scene {
	a := h.a
	return sheet.Scene{
		Look: a.look(), Height: a.height, Home: a.config.Env.Home(), Offline: a.offline,
		Session: a.session, Approvals: a.approvals, Comments: a.comments,
		LastEnded: a.lastEnded, Waiting: a.waitingElsewhere(),
	}
}

func (h host) Open(s sheet.Sheet) {
	a := h.a
	a.closePager()
	a.picker, a.menu = nil, menu{}
	a.dock.deselect()
	if a.sheets.top() == nil {
		a.cover()
	}
	a.sheets.stack = append(a.sheets.stack, s)
}

func (h host) Close(s sheet.Sheet) {
	a := h.a
	i := slices.Index(a.sheets.stack, s)
	if i < 0 {
		return
	}
	for _, closed := range a.sheets.stack[i:] {
		h.PutBack(closed.Leave(), nil)
	}
	a.sheets.stack, a.picker = slices.Delete(a.sheets.stack, i, len(a.sheets.stack)), nil
	if i == 0 {
		a.uncover()
	}
}

func (h host) PutBack(text string, err error) {
	h.a.report(err)
	if text != "" {
		h.a.putBack(state.Unsent{Prompts: []string{text}}, nil)
	}
}

func (h host) Pick(title string, search func(string, func([]state.Choice, error)), choose func(string)) {
	h.a.openPicker(&picker{title: title, search: search, choose: choose})
}

// Follow leaves a draft with its own session, if the server has all of it. Else the text comes along.
func (h host) Follow(sent state.Sent) {
	a := h.a
	a.closeSheets()
	if sent.SwitchTo == a.session.ID {
		sent.SwitchTo = ""
	}
	a.flushDraft()
	var left state.Draft
	if sent.SwitchTo != "" && a.composer.Settled() {
		left = a.draft()
		a.editor.Reset()
		a.history, a.published = history{}, state.Draft{}
	}
	a.follow(sent, state.Unsent{Prompts: []string{left.Text}, Attachments: left.Attachments})
}
