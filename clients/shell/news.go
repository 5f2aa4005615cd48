package shell

import (
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/keymap"
	"agentls/internal/base/safetext"
	"agentls/session/state"
)

// The functions of this file expect the lock.

// announce tells a person who does not see the pane that the agent wants them.
func (w *wrapper) announce(snapshot *state.Snapshot) {
	before, waited := w.session.Status, w.approvals
	w.session = snapshot.Session
	w.approvals = len(snapshot.Approvals)
	switch {
	case w.pane != nil:
	case before == state.SessionRunning && w.session.Status == state.SessionIdle:
		w.news = "agentls has answered"
		w.offerNews()
	case w.approvals > waited:
		w.news = "agentls waits for you"
		w.offerNews()
	case w.approvals == 0 && waited > 0:
		w.news = ""
	}
}

// offerNews shows the news, unless it could cover what is being typed. Each prompt offers it again.
func (w *wrapper) offerNews() {
	if w.news == "" {
		return
	}
	// The pause lets the prompt after a command be drawn, which would erase the news.
	time.AfterFunc(linger, func() {
		seen := w.tmux.hasSplit()
		w.locked(func() {
			if seen {
				w.news = ""
			} else if w.news != "" && w.typed == 0 && w.task == nil && !w.modes.fullScreen() {
				w.flash(w.news + " · " + w.keys.Key(keymap.Pane))
				w.news = ""
			}
		})
	})
}

// flash puts a text at the right end of the cursor's line until the next key.
// There it moves nothing that the shell drew.
func (w *wrapper) flash(text string) {
	if text == "" || w.pane != nil || w.modes.fullScreen() {
		return
	}
	w.unflash()
	width, _ := size()
	text = ansi.Truncate(safetext.Line(text), max(width-2, 0), "…")
	w.flashedAt = width - ansi.StringWidth(text)
	w.showInMargin(w.paint("33", text))
}

func (w *wrapper) unflash() {
	if w.flashedAt > 0 {
		w.showInMargin(ansi.EraseLineRight)
		w.flashedAt = 0
	}
}

func (w *wrapper) showInMargin(text string) {
	show(ansi.SaveCursor + ansi.CursorHorizontalAbsolute(w.flashedAt) + text + ansi.RestoreCursor)
}
