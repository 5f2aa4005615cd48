// Package sheet is what the views that fill the window share: what they are to the client, and what it is to them.
// All of their methods run under the client's lock, and so do the answers to their calls.
package sheet

import (
	"time"

	"agentls/clients/conn"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/transcript"
	"agentls/session/state"
)

// Sheet is a view that lies over the conversation and takes the keys.
type Sheet interface {
	// Frame draws the whole window. It runs on each key, so it must be quick.
	Frame() screen.Frame
	Press(Key)
	// Field returns the text that a paste goes into, or nil.
	Field() *editor.Editor
	Follow(News)
	// Leave tells the sheet that it closes. It returns what was typed and not sent, which goes to the composer.
	Leave() string
}

// Key is a key that was pressed.
type Key struct {
	// Name is such as "j", "G" or "pgdown", and Text is what the key types.
	Name, Text string
	// Action is what the key is bound to.
	Action keymap.Action
}

// Closes reports whether the key closes a sheet in which nothing is being typed.
func (k Key) Closes() bool {
	return k.Name == "q" || k.Action == keymap.Stop || k.Action == keymap.Interrupt
}

// Moves returns how far the key moves as in less, where a page has so many rows. Any other key gives 0.
func (k Key) Moves(page int) int {
	const far = 1 << 30
	page = max(page, 1)
	return map[string]int{
		"up": -1, "k": -1, "ctrl+p": -1, "down": 1, "j": 1, "ctrl+n": 1,
		"pgup": -page, "b": -page, "ctrl+b": -page, "pgdown": page, "space": page, "f": page, "ctrl+f": page,
		"u": -page / 2, "ctrl+u": -page / 2, "d": page / 2, "ctrl+d": page / 2,
		"home": -far, "g": -far, "end": far, "G": far,
	}[k.Name]
}

// News tells what has changed.
type News int

// The kinds of news.
const (
	SessionChanged News = iota // The Scene is another.
	TasksChanged               // The lists of tasks and attempts may be others.
)

// Scene is the window, and the session that the client is attached to.
type Scene struct {
	transcript.Look
	Height int
	// Home is the person's home folder.
	Home string
	// Offline says why nothing is live, and is empty while the server answers.
	Offline string

	Session   state.Session
	Approvals []state.Approval
	Comments  []state.Comment
	// LastEnded changes when something has ended that may have changed files.
	LastEnded string
	// Waiting counts the other sessions that need an answer.
	Waiting int
}

// Host is the client.
type Host interface {
	Client() *conn.Client
	Scene() Scene
	// Key names the key of an action.
	Key(keymap.Action) string
	// Copy puts a text on the clipboard.
	Copy(text string)
	// Beside runs work without the lock, and then the change that it returns.
	Beside(work func() (change func()))
	// After makes a change once some time has passed.
	After(wait time.Duration, change func())

	// Open lays a sheet over the others, and Close takes one away with those over it.
	Open(Sheet)
	Close(Sheet)
	// Follow closes all sheets, and goes to the session or the view that is named.
	Follow(state.Sent)
	// Pick asks for one of the choices that search finds.
	Pick(title string, search func(query string, found func([]state.Choice, error)), choose func(text string))
	// PutBack gives text to the composer, and prints an error in the conversation. Either may be absent.
	PutBack(text string, err error)
}

// Prepare does slow work, such as drawing diffs, where no key waits for it. It hands the result to use.
func Prepare[T any](host Host, work func() T, use func(T)) {
	host.Beside(func() func() {
		result := work()
		return func() { use(result) }
	})
}

// Latest keeps one run of something in flight, and runs it once more if it was wanted meanwhile.
type Latest struct{ running, again bool }

// Run starts work, which must call done when it has ended.
func (l *Latest) Run(work func(done func())) {
	if l.running {
		l.again = true
		return
	}
	l.running, l.again = true, false
	work(func() {
		l.running = false
		if l.again {
			l.Run(work)
		}
	})
}
