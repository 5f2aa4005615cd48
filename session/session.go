package session

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/conc"

	"agentls/session/boundary"
	"agentls/session/history"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/worktree"
)

// Session is one open conversation. Its lock is the one owner of its state:
// exported methods take it, and the others expect it unless they say otherwise.
type Session struct {
	manager  *Manager
	id, cwd  string
	origin   string // The person's folder, whose settings and rules count. It is cwd, but for a worktree.
	worktree worktree.Tree
	making   sync.Mutex      // Held while the worktree is made. It is locked before mu.
	ctx      context.Context // Ends when the session closes, and its processes with it.
	stop     context.CancelFunc
	unlock   func()
	users    atomic.Int32   // Requests, subscriptions and work that keep it open.
	work     conc.WaitGroup // Turns and commands.
	secrets  secret.Memory
	sending  sync.Mutex // Takes prompts one at a time. It is locked before mu.

	mu sync.Mutex
	// view is what clients see. It changes through publish alone, so that a
	// snapshot and its updates cannot disagree.
	view        state.Snapshot
	subscribers map[*Subscription]struct{}
	appends     appendBuffer
	unsaved     unsaved

	chosen      Chosen
	link        Link
	applied     map[string][]worktree.Applied
	grants      []string
	notes       []string
	bufferEdits map[string]BufferEdit
	draftWriter *Client
	touchedAt   int64
	usageBefore state.Usage
	failure     *failure

	head      int64
	history   []history.Message // Loaded by the first turn.
	lastID    int64             // Of all messages, also those that head does not lead to.
	turn      *Turn
	queue     []*prompt
	approvals map[string]*approval
	commands  map[string]context.CancelFunc // The user's own, by item id.
	jobs      []*Job
	boundary  *boundary.Boundary // Nil until a program is to be confined.
	noticed   map[string]bool    // The topics of Turn.NoticeOnce.
}

// ID returns the session's id.
func (s *Session) ID() string { return s.id }

// Info returns the session's description.
func (s *Session) Info() state.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view.Session
}

// start runs work in the background, and keeps the session open and the manager busy for it.
func (s *Session) start(work func()) {
	s.users.Add(1)
	s.manager.activity.begin()
	s.work.Go(func() {
		defer s.manager.activity.end()
		defer s.Release()
		s.contain(work)
	})
}

const idLength = 12

func newID() string { return strings.ToLower(rand.Text()[:idLength]) }

func now() int64 { return time.Now().UnixMilli() }

// headline returns the start of a text's first line, for a title.
func headline(text string) string {
	const limit = 72
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	runes := []rune(strings.Join(strings.Fields(line[:min(len(line), 8*limit)]), " "))
	if len(runes) > limit || rest != "" {
		return string(runes[:min(len(runes), limit-1)]) + "…"
	}
	return string(runes)
}
