package shell

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/screen"
)

// The functions of this file expect the lock.

// self returns this program with the flags that lead to the same server and session.
func (w *wrapper) self(args ...string) ([]string, error) {
	program, err := os.Executable()
	if server := w.config.Conn.Server; server != "" {
		args = append(args, "--server", server)
	}
	return slices.Concat([]string{program}, args), err
}

func (w *wrapper) togglePane() {
	if w.tmux == nil {
		w.showPane()
		return
	}
	go func() {
		if !w.tmux.closeSplit() {
			w.locked(w.showPane)
		}
	}()
}

// showPane starts the terminal client on the session. Hiding the pane ends that client, and the session stays.
func (w *wrapper) showPane() {
	w.news = ""
	if w.session.ID == "" {
		w.paneWanted = true
		if !w.opening {
			w.open(w.config.Target)
		}
		return
	}
	argv, err := w.self("--session", w.session.ID, "--pane", strconv.Itoa(w.shell.cmd.Process.Pid))
	switch {
	case err != nil:
	case w.tmux != nil:
		go func() { w.report(w.tmux.openSplit(w.config.Side, argv)) }()
	default:
		err = w.takeScreen(argv)
	}
	if err != nil {
		w.flash("agentls: " + err.Error())
	}
}

func (w *wrapper) takeScreen(argv []string) error {
	pane, err := startChild(argv, w.config.Env, "")
	if err != nil {
		return err
	}
	w.pane = pane
	w.covered = slices.Clone(w.modes)
	const blank = ansi.ResetStyle + ansi.EraseEntireScreen + ansi.CursorHomePosition
	show(w.covered.sequence(false) + ansi.SetModeAltScreenSaveCursor + "\x1b[r" + blank)
	ended := pane.pump(func(data []byte) {
		w.locked(func() {
			if w.pane == pane {
				show(string(data))
			}
		})
	})
	go func() {
		<-ended
		pane.close()
		w.locked(func() {
			if w.pane != pane {
				return
			}
			w.leavePane()
			if pane.exitCode() != 0 {
				w.flash("the pane failed; run agentls to see why")
			}
		})
	}()
	return nil
}

// hidePane ends the pane, if it has the screen.
func (w *wrapper) hidePane() {
	if w.pane != nil {
		w.pane.hangUp()
		w.leavePane()
	}
}

// leavePane gives the screen back to the shell as it left it, with what it has written since.
func (w *wrapper) leavePane() {
	time.AfterFunc(hangUpGrace, w.pane.hangUp)
	restored := screen.LeaveModes + ansi.ResetModeSynchronizedOutput + ansi.ResetModeAltScreenSaveCursor
	if w.held.dropped == 0 {
		restored += w.covered.sequence(true)
	} else {
		restored += fmt.Sprintf("\r\n[agentls: %d bytes of output were not kept]\r\n", w.held.dropped)
		restored += w.modes.sequence(true)
	}
	show(restored + string(w.held.data))
	w.pane = nil
	w.held = tail{}
	if w.modes.fullScreen() {
		w.shell.repaint()
	}
}
