package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/conc"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/session/boundary"
	"agentls/session/client"
	"agentls/session/comments"
	"agentls/session/diagnose"
	"agentls/session/history"
	"agentls/session/secret"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/tasks"
	"agentls/session/worktree"
)

// maxNotes bounds what waits to be told to the model. The oldest goes first.
const maxNotes = 10

// Session is one open conversation.
type Session struct {
	manager *Manager
	id, cwd string
	// origin is the person's folder, whose settings and rules count. It is cwd, but for a worktree.
	origin   string
	worktree worktree.Tree

	ctx        context.Context // Ends when the session closes, and its processes with it.
	stop       context.CancelFunc
	unlock     func()       // Lets another process open it.
	holds      atomic.Int32 // Requests, subscriptions and work that keep it open.
	goroutines conc.WaitGroup
	secrets    secret.Memory
	jobs       shell.Jobs
	errors     diagnose.Memory

	receiving      sync.Mutex // Takes prompts one at a time.
	makingWorktree sync.Mutex
	commenting     commenting
	state          guarded.Value[locked]
}

// locked is the conversation's state. Only Session.state hands it out, with the lock held.
type locked struct {
	session *Session
	// view is what clients see. Each change to it is broadcast, so that a snapshot and its updates agree.
	// Only its older items come and go unannounced, since clients page through those.
	view        state.Snapshot
	subscribers map[*Subscription]*backlog
	appends     appendBuffer
	draftWriter *client.Client
	touchedAt   int64
	task        *tasks.Tracker

	// record holds the stored fields. Its description, draft and head are stale:
	// a save takes those from view and history.
	record  Record
	history history.Log
	unsaved unsaved

	running   *running // Nil between turns.
	queue     []*Incoming
	approvals map[string]*approval
	// ownCommands are the person's "!command"s and the sides that run, by item id.
	ownCommands map[string]context.CancelFunc
	// sides has the prompts of the latter.
	sides map[string]*Incoming
	// savedRules are the folder's "always" rules, as of the latest turn.
	savedRules []string
	boundary   *boundary.Boundary // Nil until a program is to be confined.
	noticed    map[string]bool    // The topics of Turn.NoticeOnce.
}

func (m *Manager) newSession(record Record) *Session {
	info := record.Session
	s := &Session{manager: m, id: info.ID, cwd: info.Cwd, origin: info.Folder(), worktree: record.Worktree}
	s.ctx, s.stop = context.WithCancel(context.Background())
	commentsNow := comments.Of(record.Values)
	s.commenting.any.Store(len(commentsNow) > 0)
	s.jobs.Go = func(run func(context.Context)) {
		post := func() { s.state.With(func(l *locked) { l.task.Serves() }) }
		post()
		s.goroutines.Go(func() {
			defer post()
			s.contain(func() { run(s.ctx) })
		})
	}
	s.jobs.Ended = func(news string) {
		s.state.With(func(l *locked) {
			if l.running == nil { // A turn sees to its jobs itself.
				l.notice("", state.ItemDone, news)
				l.note(news)
			}
		})
	}
	s.state.With(func(l *locked) {
		*l = locked{
			session:     s,
			view:        state.Snapshot{Session: info, Draft: record.Draft, Comments: commentsNow},
			subscribers: map[*Subscription]*backlog{},
			record:      record,
			history:     history.At(record.Head),
			unsaved:     unsaved{items: map[string]bool{}},
			approvals:   map[string]*approval{},
			ownCommands: map[string]context.CancelFunc{},
			sides:       map[string]*Incoming{},
			noticed:     map[string]bool{},
		}
		l.task = m.Tasks.Track(taskSession{s}, taskConversation{l})
	})
	return s
}

// ID returns the session's id.
func (s *Session) ID() string { return s.id }

// Context ends when the session closes.
func (s *Session) Context() context.Context { return s.ctx }

// Info returns the session's description.
func (s *Session) Info() state.Session {
	return guarded.Get(&s.state, func(l *locked) state.Session { return l.view.Session })
}

// Jobs returns the commands that run beside the conversation.
func (s *Session) Jobs() *shell.Jobs { return &s.jobs }

// Rename sets the session's title.
func (s *Session) Rename(title string) error {
	title = cut.Headline(title)
	if title == "" {
		return problem.InvalidParams.Errorf("the title is empty")
	}
	return s.state.Try(func(l *locked) error {
		l.describe(func(info *state.Session) { info.Title = title })
		return l.save()
	})
}

// Stored implements stored.Session.
func (s *Session) Stored() stored.Values {
	return guarded.Get(&s.state, func(l *locked) stored.Values { return l.record.Values })
}

// ChangeStored implements stored.Session.
func (s *Session) ChangeStored(change func(stored.Values) stored.Values) {
	s.state.With(func(l *locked) {
		l.record.Values = change(l.record.Values)
		l.saveSoon()
	})
}

// Note keeps something for the model to read with the next prompt.
func (s *Session) Note(text string) { s.state.With(func(l *locked) { l.note(text) }) }

func (l *locked) note(text string) {
	l.record.Notes = append(l.record.Notes[max(0, len(l.record.Notes)-maxNotes+1):], text)
	l.saveSoon()
}

// Go runs work in the background, and shows its error. The session stays open and the manager busy meanwhile.
func (s *Session) Go(work func(ctx context.Context) error) {
	s.holds.Add(1)
	s.manager.activity.add(1)
	s.goroutines.Go(func() {
		defer s.manager.activity.add(-1)
		defer s.Release()
		s.contain(func() {
			if err := work(s.ctx); err != nil {
				s.state.With(func(l *locked) { l.notice("", state.ItemFailed, err.Error()) })
			}
		})
	})
}

// RequireIdle refuses while a turn runs. The verb completes "cannot … a session".
func (s *Session) RequireIdle(verb string) error {
	return s.state.Try(func(l *locked) error { return l.requireIdle(verb) })
}

func (l *locked) requireIdle(verb string) error {
	switch {
	case l.onlySidesRun():
		return problem.Busy.Errorf("cannot %s a session during a /review or a /btw; wait for it, or /stop", verb)
	case l.view.Session.Working():
		return problem.Busy.Errorf("cannot %s a session during a turn; wait for it, or /stop", verb)
	}
	return nil
}

func now() int64 { return time.Now().UnixMilli() }
