package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
	"agentls/clients/tui/transcript"
	"agentls/session/state"
)

const (
	maxMenuRows   = 8
	maxQueuedRows = 3
)

func (a *app) draw() {
	a.watchCard()
	if a.away || a.closed {
		return
	}
	if !screen.ResizeIsSignalled {
		a.resize()
	}
	var err error
	switch {
	case a.paging != nil:
		err = a.paging.canvas.Draw(nil, a.paging.pager.Frame(a.theme, a.width, a.height))
	case a.sheets.top() != nil:
		err = a.sheets.canvas.Draw(nil, a.sheetFrame())
	default:
		err = a.canvas.Draw(a.finished, a.frame())
		a.finished = nil
	}
	if err != nil { // The terminal is gone.
		a.quit(nil)
	}
}

// frame stacks the live parts. Each gets the height that those below it leave.
func (a *app) frame() screen.Frame {
	var frame screen.Frame
	var dock screen.Frame
	var above []string
	if a.picker != nil {
		frame = a.pickerFrame(a.height - 1)
		above = []string{""}
	} else {
		frame = a.composerFrame()
		above = slices.Concat(a.asideRows(), a.queuedRows(), []string{""})
		dock = a.dockFrame(a.height - len(frame.Rows) - len(above) - 1)
		above = slices.Concat(dock.Rows, above)
	}
	if a.picker == nil && a.dock.noting() {
		frame.Row, frame.Col = dock.Row-len(above), dock.Col
	}
	room := max(a.height-len(frame.Rows)-len(above), 0)
	rows := slices.Concat(a.open[max(len(a.open)-room, 0):], above, frame.Rows)
	caret := len(rows) - len(frame.Rows) + frame.Row
	first := min(max(len(rows)-a.height, 0), caret)
	return screen.Frame{Rows: rows[first:min(len(rows), first+a.height)], Row: caret - first, Col: frame.Col}
}

func (a *app) editorWidth() int { return max(a.width-3, 1) }

func (a *app) composerFrame() screen.Frame {
	text, row, col := a.editor.View(a.editorWidth(), max(a.height/3, 1), a.theme.Accent)
	mark := a.theme.Accent
	if a.editor.Empty() {
		text[0] = a.theme.Muted.Paint(a.placeholder())
	} else if strings.HasPrefix(a.editor.BeforeCaret(), "!") {
		mark = a.theme.Warn
	}
	rows := append([]string{a.activity()}, styled.Hang(mark.With(styled.Bold).Paint("❯")+" ", "  ", text)...)
	rows = append(rows, a.theme.Rule(a.width))
	if len(a.menu.choices) > 0 {
		rows = append(rows, a.menu.rows(a.theme, a.width-1, min(maxMenuRows, a.height/3))...)
	} else {
		rows = append(rows, a.statusLine())
		if len(a.session.Ports) > 0 {
			rows = append(rows, a.portsLine())
		}
	}
	return screen.Frame{Rows: rows, Row: row + 1, Col: col + 2}
}

func (a *app) placeholder() string {
	switch {
	case a.busy() && a.dock.question == nil:
		return a.keys.Key(keymap.Send) + " queues a message, " + a.keys.Key(keymap.Steer) + " steers"
	case a.busy():
		return ""
	default:
		return "Ask for a change or an explanation"
	}
}

// activity is the line above the composer, which tells what the session is doing.
func (a *app) activity() string {
	theme := a.theme
	switch {
	case a.offline != "":
		return theme.Heading(theme.Bad.Paint(a.offline), a.width)
	case a.session.Status == state.SessionWaiting:
		return theme.Heading(theme.Warn.Paint("Waiting for you"), a.width)
	case a.session.ResumesAt != 0:
		waiting := theme.Warn.Paint("Waiting until " + time.UnixMilli(a.session.ResumesAt).Format("Mon 15:04"))
		return theme.Heading(waiting+a.stopHint(), a.width)
	case a.session.Status == state.SessionRunning:
		working := theme.Accent.Paint("Working " + a.elapsed())
		return theme.Heading(working+a.stopHint(), a.width)
	case a.session.Failure != nil:
		return theme.Heading(a.failureIndicator(), a.width)
	case a.offersRetry:
		return theme.Heading(theme.Hints(cmp.Or(a.keys.Key(keymap.Retry), "/retry"), "retries"), a.width)
	default:
		return theme.Rule(a.width)
	}
}

func (a *app) stopHint() string {
	return strings.TrimRight("  "+a.theme.Hints(a.stopKey(), "stops"), " ")
}

// elapsed returns the turn's age, and arms a timer for its next full second.
func (a *app) elapsed() string {
	if a.session.TurnStartedAt == 0 {
		return ""
	}
	age := max(time.Since(time.UnixMilli(a.session.TurnStartedAt)), 0)
	if a.clockTimer == nil {
		a.clockTimer = time.AfterFunc(time.Second-age%time.Second, func() { a.update(func() { a.clockTimer = nil }) })
	}
	return age.Truncate(time.Second).String()
}

// queuedRows shows the prompts that wait for the agent, or for the server.
func (a *app) queuedRows() []string {
	var rows []string
	add := func(label, text string, attached []state.Attachment) {
		if text = text[:min(len(text), 4*a.width)]; strings.TrimSpace(text) == "" {
			text = strings.Join(transcript.Attached(attached), " ")
		}
		rows = append(rows, a.theme.Accent.Paint("↳ "+label)+" "+styled.Plain.Paint(text))
	}
	for _, item := range a.queued[:min(len(a.queued), maxQueuedRows)] {
		if item.Delivery == state.DeliverySteer {
			add("steering", item.Text, item.Attachments)
		} else {
			add("queued", item.Text, item.Attachments)
		}
	}
	if hidden := len(a.queued) - maxQueuedRows; hidden > 0 {
		rows = append(rows, a.theme.Muted.Paint(fmt.Sprintf("  and %d more", hidden)))
	}
	if len(rows) > 0 {
		rows = append(rows, "  "+a.theme.Hints(a.keys.Key(keymap.TakeBack), "takes back"))
	}
	if a.offline != "" || a.late || !a.inSession() {
		for _, prompt := range a.composer.Unsent() {
			add("sending", prompt.Text, prompt.Attachments)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return append([]string{""}, rows...)
}
