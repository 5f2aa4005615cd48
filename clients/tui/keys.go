package tui

import (
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/sheet"
	"agentls/server/api"
	"agentls/session/state"
)

// escapeTimeout is how long an ESC waits to become the start of a longer sequence.
const escapeTimeout = 40 * time.Millisecond

// readKeys is the key loop. Since it is the only reader, another program that it
// starts has the terminal to itself.
func (a *app) readKeys() {
	buf := make([]byte, 16<<10)
	for {
		n, err := a.terminal.Read(buf)
		if err != nil {
			a.update(func() { a.quit(nil) })
			return
		}
		a.update(func() { a.feed(buf[:n]) })
	}
}

func (a *app) feed(data []byte) {
	if a.escapeTimer != nil {
		a.escapeTimer.Stop()
		a.escapeTimer = nil
	}
	a.handleInput(a.input.Feed(data))
	if a.input.Ambiguous() {
		var timer *time.Timer
		timer = time.AfterFunc(escapeTimeout, func() {
			a.update(func() {
				if a.escapeTimer == timer {
					a.handleInput(a.input.Expire())
				}
			})
		})
		a.escapeTimer = timer
	}
}

func (a *app) handleInput(events []uv.Event) {
	for _, event := range events {
		if a.closed {
			return
		}
		switch event := event.(type) {
		case uv.KeyPressEvent:
			a.press(uv.Key(event))
		case uv.PasteEvent:
			a.paste(event.Content)
		case uv.FocusEvent:
			a.blurred = false
		case uv.BlurEvent:
			a.blurred = true
			a.flushDraft()
		case uv.BackgroundColorEvent:
			a.setBackground(event.IsDark())
		}
	}
}

func (a *app) press(key uv.Key) {
	var action keymap.Action
	if key.Mod&(uv.ModCtrl|uv.ModAlt|uv.ModSuper) != 0 {
		key.Text = ""
	}
	if key.Text == "" {
		action = a.keys.Action(key.Keystroke())
	}
	a.hint = ""
	a.quitArmed = a.quitArmed && action == keymap.Interrupt
	switch {
	case action == keymap.Quit, action == keymap.Pane && a.isPane():
		a.quit(nil)
	case action == keymap.Suspend:
		a.suspend()
	case a.paging != nil:
		a.pressInPager(key, action)
	case a.picker != nil:
		a.pressInPicker(key, action)
	case a.sheets.top() != nil:
		a.sheets.top().Press(sheet.Key{Name: key.String(), Text: key.Text, Action: action})
	case a.pressInMenu(action), a.pressInDock(key, action), a.pressInAside(action):
	case a.field().Press(key.Text, action):
		a.typed()
	default:
		a.command(action)
	}
}

// typed follows every edit that the person makes in the composer or in a note.
func (a *app) typed() {
	if a.dock.noting() {
		a.dock.noteEdited = true
		return
	}
	a.edited = true
	a.menu.follow(a.editor.BeforeCaret())
	a.dock.deselect()
}

func (a *app) command(action keymap.Action) {
	switch action { // The rest are the editor's and the dock's.
	case keymap.Send, keymap.Steer:
		a.submit(action == keymap.Steer)
	case keymap.Newline:
		a.field().Insert("\n")
		a.typed()
	case keymap.Stop:
		a.stop()
	case keymap.Interrupt:
		a.interrupt()
	case keymap.DeleteOrQuit:
		if a.editor.Empty() { // Else it was an empty note that had the keys.
			a.quit(nil)
		}
	case keymap.Up:
		a.up()
	case keymap.Down:
		a.down()
	case keymap.TakeBack:
		a.takeBack()
	case keymap.CycleMode:
		a.cycleMode()
	case keymap.SearchHistory:
		a.searchHistory()
	case keymap.Pager:
		a.openPager()
	case keymap.Tasks:
		a.showView(state.View{Kind: state.ViewTasks})
	case keymap.Changes:
		a.showView(state.View{Kind: state.ViewChanges})
	case keymap.Copy:
		a.copyReply()
	case keymap.ExternalEditor:
		a.editExternally()
	case keymap.Redraw:
		a.clearScreen()
	case keymap.Retry:
		a.send(api.SendParams{Text: "/retry", Force: true})
	case keymap.Fix:
		a.send(api.SendParams{Text: "/fix", Force: true})
	case keymap.Help:
		a.print(a.keyTable())
	}
}
