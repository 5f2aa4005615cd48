package shell

import (
	"errors"
	"time"

	"agentls/clients/conn"
	"agentls/internal/base/rpc"
	"agentls/server/api"
	"agentls/session/state"
)

const promptWait = 5 * time.Second

// open asks the event loop to attach to a session. It expects the lock.
func (w *wrapper) open(target conn.Target) {
	target.Limit = 1
	w.opening = true
	select {
	case w.targets <- target:
	default: // One is on its way.
	}
}

// report takes the lock.
func (w *wrapper) report(err error) {
	if err != nil {
		w.locked(func() { w.flash("agentls: " + err.Error()) })
	}
}

// handle runs on the event loop, which owns the snapshot.
func (w *wrapper) handle(snapshot *state.Snapshot, event conn.Event) {
	switch event := event.(type) {
	case conn.Callback:
		event()
	case conn.Attached:
		*snapshot = event.Snapshot
		w.locked(func() {
			w.session = snapshot.Session
			w.approvals = len(snapshot.Approvals)
			w.register()
			if w.paneWanted {
				w.paneWanted = false
				w.showPane()
			}
		})
	case conn.Reconnected:
		w.locked(w.register)
	case conn.Disconnected:
		w.locked(func() { w.online = false })
	case conn.Updated:
		snapshot.Reduce(event.Update)
		snapshot.Items = nil // The pane draws those.
		w.locked(func() { w.announce(snapshot) })
	}
}

func (w *wrapper) register() {
	conn.Go(w.client, api.TerminalRegister, api.RegisterParams{
		TerminalID: w.config.TerminalID, SessionID: w.session.ID, Shell: w.config.Launch.Argv[0], Cwd: w.cwd,
		Pid: w.shell.cmd.Process.Pid, Busy: w.running || !w.config.Integrated,
	}, func(_ api.Null, err error) { w.report(err) })
	w.online = true
}

// answer serves the server's requests.
func (w *wrapper) answer(method string, raw []byte) (any, error) {
	var params struct {
		state.Opening
		Clear string `json:"clear"`
		Run   bool   `json:"run"`
	}
	if err := rpc.Unmarshal(raw, &params); err != nil {
		return nil, err
	}
	switch method {
	case string(api.TerminalSend):
		return nil, w.typeLine(state.Typing{Clear: params.Clear, Text: params.Text, Run: params.Run})
	case string(api.TerminalOpen):
		return nil, w.openTerminal(params.Opening)
	case string(api.TerminalRead):
		var result api.ScreenResult
		w.locked(func() { result.Text = w.transcript.since(0) })
		return result, nil
	case string(api.TerminalFocus):
		w.locked(w.hidePane)
		return nil, w.tmux.focus()
	case string(api.TerminalClose):
		w.shell.hangUp()
		return nil, nil
	case string(api.TerminalBind):
		w.locked(func() { w.open(conn.Target{SessionID: params.SessionID}) })
		return nil, nil
	}
	return nil, errors.ErrUnsupported
}

// typeLine also brings the shell into sight, where the command may ask for a password.
func (w *wrapper) typeLine(typing state.Typing) error {
	w.mu.Lock()
	if !w.running && !w.atPrompt { // A prompt may be slow to follow its command.
		prompted := w.prompted
		w.mu.Unlock()
		select {
		case <-prompted:
		case <-time.After(promptWait):
		}
		w.mu.Lock()
	}
	ready := w.atPrompt && w.task == nil
	if ready {
		w.hidePane()
		w.unflash()
		w.typed = 0
		w.atPrompt = !typing.Run
		if !typing.Run {
			w.typed = unknownLength
		}
	}
	w.mu.Unlock()
	if !ready {
		return errors.New("the shell is not at its prompt, so nothing was typed")
	}
	if typing.Run {
		typing.Text += "\r"
	}
	w.shell.write(typing.Clear + typing.Text)
	if w.tmux.hasSplit() {
		return w.tmux.focus()
	}
	return nil
}

func (w *wrapper) openTerminal(o state.Opening) error {
	if w.tmux == nil {
		return errors.New(
			"`agentls shell` can open other terminals only inside tmux; start tmux, and `agentls shell` in it")
	}
	argv, err := w.self("shell", "--session", o.SessionID, "--terminal-id", o.TerminalID, "--first-line", o.Text)
	if err != nil {
		return err
	}
	if len(o.Argv) == 0 && w.config.Integrated {
		o.Argv = w.config.Launch.Argv[:1]
	}
	return w.tmux.open(o, append(append(argv, "--"), o.Argv...))
}
