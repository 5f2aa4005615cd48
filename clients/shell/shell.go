// Package shell runs the user's shell in a PTY and hosts it as a terminal of a session.
//
// One goroutine passes keys to the shell and one passes its output back, and neither
// waits for the server, so the shell works the same when that is slow or gone.
package shell

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/term"

	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/internal/base/environ"
	"agentls/internal/base/stdin"
	"agentls/server/api"
	"agentls/session/state"
	"agentls/terminal/integration"
)

// Config is what the wrapper starts from.
type Config struct {
	Conn   conn.Options
	Target conn.Target
	Env    environ.Env
	// Launch starts the shell, and Integrated tells that it will mark its commands.
	Launch     integration.Launch
	Integrated bool
	// TerminalID is set for a terminal that the server asked for, and FirstLine is typed into that.
	TerminalID, FirstLine string
	// Side is where the pane goes in tmux.
	Side state.Direction
	Keys map[string][]string
}

type wrapper struct {
	config Config
	keys   *keymap.Map
	client *conn.Client
	shell  *child
	tmux   *tmux // Nil outside tmux.
	// targets carries the sessions to attach to.
	targets chan conn.Target

	// mu guards the rest, and standard output. Nothing is written to a child under it:
	// the child may be waiting for its own output to be read.
	mu sync.Mutex
	tracker
	session state.Session
	// last is the last command that ended by itself, and lit tells that its indicator was shown.
	last      api.CommandFinishedParams
	lit       bool
	approvals int
	prompted  chan struct{} // Closed and replaced at each prompt.
	online    bool
	pane      *child // Set while it has the screen.
	held      tail   // The shell's output meanwhile.
	covered   modes  // The shell's modes when the pane came.
	// opening tells that a session is on its way, and paneWanted that the pane is to show it.
	paneWanted, opening bool
	decoder             uv.EventDecoder
	pasting             bool
	// typed is at least the number of characters on the shell's line.
	typed int
	// news waits until it would cover nothing. flashedAt is the column of news on the cursor's line, or 0.
	news      string
	flashedAt int
	// task is what follows a "?" at the prompt; nil when none is being typed.
	task []string
}

// Run returns the shell's exit status once it has ended.
func Run(config Config) (int, error) {
	if screen.Check() != nil {
		return 0, errors.New("agentls shell needs a terminal; in a script, use `agentls run` or `agentls term`")
	}
	config.TerminalID = cmp.Or(config.TerminalID, rand.Text()[:12])
	w := &wrapper{
		config: config, tmux: findTmux(config.Env), targets: make(chan conn.Target, 1), prompted: make(chan struct{}),
	}
	var err error
	if w.keys, err = keymap.New(config.Keys); err != nil {
		fmt.Fprintln(os.Stderr, "agentls:", err)
	}
	config.Conn.Host = w.answer
	if w.client, err = conn.StartInteractive(config.Conn); err != nil {
		return 0, err
	}
	defer w.client.Close()
	if config.Conn.Server == "" {
		w.cwd = w.client.Cwd()
	}
	w.shell, err = startChild(config.Launch.Argv, append(config.Env.Without(), config.Launch.Env...), w.cwd)
	if err != nil {
		return 0, fmt.Errorf("cannot start the shell: %w; name one, as in `agentls shell bash`", err)
	}
	defer w.shell.close()
	cooked, err := term.MakeRaw(os.Stdin.Fd())
	if err != nil {
		return 0, err
	}
	defer term.Restore(os.Stdin.Fd(), cooked) //nolint:errcheck // It fails only when the terminal is gone.
	if err := screen.EnableSequences(); err != nil {
		return 0, err
	}
	w.serve()
	return w.shell.exitCode(), nil
}

func (w *wrapper) serve() {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT, os.Interrupt)
	screen.NotifyResize(signals)
	defer signal.Stop(signals)
	w.resize()
	w.open(w.config.Target)
	if !w.config.Integrated {
		w.typeFirstLine()
	}
	go w.readKeys(stdin.Open())
	ended := w.shell.pump(w.output)
	for snapshot := new(state.Snapshot); ; {
		select {
		case event := <-w.client.Events():
			w.handle(snapshot, event)
		case target := <-w.targets:
			w.client.Open(target, func(err error) {
				w.locked(func() { w.opening = false })
				w.report(err)
			})
		case received := <-signals:
			w.signalled(received)
		case <-ended:
			w.locked(w.hidePane)
			w.tmux.closeSplit()
			return
		}
	}
}

func (w *wrapper) signalled(received os.Signal) {
	switch received {
	case syscall.SIGHUP, syscall.SIGTERM:
		w.shell.hangUp()
	case os.Interrupt, syscall.SIGQUIT:
		_ = w.shell.cmd.Process.Signal(received) // It may have ended.
	default:
		w.resize()
	}
}

func (w *wrapper) resize() {
	w.locked(func() {
		w.flashedAt = 0
		w.shell.fit()
		if w.pane != nil {
			w.pane.fit()
		}
	})
}

func (w *wrapper) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func size() (width, height int) { return new(screen.Terminal).Size() }

// show writes to the screen. A terminal that is gone shows in the next read.
func show(text string) { _, _ = io.WriteString(os.Stdout, text) }
