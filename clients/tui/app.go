// Package tui is the terminal client.
//
// Two goroutines share the app under one lock. The one that reads the terminal
// handles a key and draws its echo itself, with no hand-over. The other receives
// the server's events, and draws markdown and diffs before it takes the lock.
package tui

import (
	"cmp"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
	"agentls/clients/tui/transcript"
	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

// Config is what the client starts from.
type Config struct {
	Conn   conn.Options
	Target conn.Target
	// Prompt is sent at once, unless it is empty.
	Prompt string
	// Env is this process's environment.
	Env environ.Env
	// Theme is "dark" or "light"; anything else follows the terminal.
	Theme string
	// Quiet turns notifications off.
	Quiet bool
	// Keys replaces the keys of some actions.
	Keys map[string][]string
	// Banner, when set, takes the place of the greeting of a session that is not kept.
	Banner string
	// PaneOf is the process id of the shell whose pane the client is, or 0.
	PaneOf int
}

// app is the state of the client.
type app struct {
	config   Config
	keys     *keymap.Map
	client   *conn.Client
	terminal *screen.Terminal
	// wake asks the event loop to draw the transcript again; done ends it.
	wake, done chan struct{}

	mu sync.Mutex
	// failure is why the client ends, when that is not the person's wish.
	failure error
	closed  bool

	// The terminal.
	input         screen.Input
	canvas        *screen.Canvas
	theme         *styled.Theme
	width, height int
	// away tells that another program has the terminal.
	away, blurred bool
	escapeTimer   *time.Timer
	clockTimer    *time.Timer

	// The session, as the event loop last drew it.
	shown
	// finished are rows that wait to be printed.
	finished []string
	// startOver asks the event loop to print the transcript again.
	startOver bool
	// warned holds the warnings that were printed, each with the question that it still raises.
	warned  map[problem.Problem]*question
	offline string

	// The composer.
	editor   editor.Editor
	composer *conn.Composer
	// edited tells that the editor may differ from what was published.
	edited    bool
	published state.Draft
	// late tells that a prompt has waited long for its answer.
	late    bool
	history history
	menu    menu
	dock    dock
	chord   chord
	// hint is a passing message, which the next key clears.
	hint      string
	quitArmed bool

	// At most one of these takes the keys from the composer.
	picker *picker
	paging *paging
	// sheets lie over the conversation, and a picker over them.
	sheets sheets

	watch watch
	// putAway is the id of the aside that the person has closed.
	putAway string
}

// Run shows the client until the person quits or the terminal closes. A turn goes on after it.
func Run(config Config) error {
	if err := screen.Check(); err != nil {
		return err
	}
	config.Conn.Views = true
	client, err := conn.StartInteractive(config.Conn)
	if err != nil {
		return err
	}
	terminal, err := screen.Open()
	if err != nil {
		client.Close()
		return err
	}
	defer terminal.Release()
	client.OnPanic(terminal.Release)
	a := &app{
		config: config, client: client, terminal: terminal, composer: client.Composer(),
		warned: map[problem.Problem]*question{},
		wake:   make(chan struct{}, 1), done: make(chan struct{}),
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT, os.Interrupt)
	screen.NotifyResize(signals)
	defer signal.Stop(signals)

	a.begin()
	go a.readKeys()
	a.receive(signals)
	return a.end()
}

func (a *app) begin() {
	a.width, a.height = a.terminal.Size()
	a.canvas = screen.NewCanvas(a.terminal, a.width)
	a.chooseTheme()
	var err error
	a.keys, err = keymap.New(a.config.Keys)
	a.greet()
	if err != nil {
		a.print(a.look().Warning(err.Error()))
	}
	if a.config.Prompt != "" {
		a.send(api.SendParams{Text: a.config.Prompt})
	}
	a.client.Open(a.config.Target, a.quit)
	a.draw()
}

// end leaves the transcript in the scrollback and the draft with the server.
func (a *app) end() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closeSheets()
	var withdrawn []api.SendParams
	if !a.inSession() { // A quick quit starts no turn.
		withdrawn = a.composer.HandOver()
	}
	if a.failure == nil && (!a.editor.Empty() || len(a.composer.Unsent()) > 0) {
		a.awaitSession()
	}
	a.publish()
	a.client.Close()
	a.print(a.farewell(append(withdrawn, a.composer.Unsent()...)))
	a.leaveCanvas()
	return a.failure
}

// quit ends the client; failure is nil when that is as it should be.
func (a *app) quit(failure error) {
	if !a.closed {
		a.closed = true
		a.failure = failure
		close(a.done)
	}
}

// update makes a change under the lock and shows it. The draft is published after its echo.
func (a *app) update(change func()) {
	defer a.restoreOnPanic()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return
	}
	change()
	a.draw()
	a.publish()
	a.fetchCompletions()
	a.watchTasks()
}

// restoreOnPanic gives the terminal back before a panic on any goroutine is printed.
func (a *app) restoreOnPanic() {
	if cause := recover(); cause != nil {
		a.terminal.Release()
		panic(cause)
	}
}

func (a *app) look() transcript.Look { return transcript.Look{Theme: a.theme, Width: a.width} }

// print adds a block of rows to the scrollback.
func (a *app) print(rows []string) {
	if len(rows) > 0 {
		a.finished = append(append(a.finished, ""), rows...)
	}
}

// report prints an error, if there is one.
func (a *app) report(err error) {
	if err != nil {
		a.print(a.look().Failure(err.Error()))
	}
}

// redrawTranscript has the event loop draw again, after a change to what it draws for.
func (a *app) redrawTranscript() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

func (a *app) sessionParams() api.SessionParams { return api.SessionParams{SessionID: a.session.ID} }

// inSession reports whether the first session has opened.
func (a *app) inSession() bool { return a.session.ID != "" }

func (a *app) busy() bool { return cmp.Or(a.session.Status, state.SessionIdle) != state.SessionIdle }
