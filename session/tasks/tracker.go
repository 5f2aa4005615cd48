package tasks

import (
	"context"
	"slices"

	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/stored"
)

// Conversation is a session whose lock is held.
type Conversation interface {
	stored.Session
	View() *state.Snapshot
	// Viewers returns the person's clients that are attached.
	Viewers() []*client.Client
	// Jobs returns those that run.
	Jobs() []Job
	// Hold keeps the session open and the server running, until release.
	Hold() (release func())
	// Operating reports whether an operation runs, which is the person's own doing.
	Operating() bool
}

// Session is an open session whose lock is not held.
type Session interface {
	stored.Session
	Info() state.Session
	// Context ends when the session closes.
	Context() context.Context
	Changes(*client.Client) ([]state.FileChange, error)
	// Tell adds a notice for the person and, unless that is "", a note for the model. It returns once both are stored.
	Tell(notice state.Item, note string) error
	// StopServing ends its jobs, and the servers that a hosted agent has started.
	StopServing()
}

// Tracker keeps one open session's row. Its methods are called with that session's lock held.
type Tracker struct {
	board        *Board
	id           string
	session      Session
	conversation Conversation
	counter      *counter
	// sender is the client of the latest prompt, in whose environment notify.command runs.
	sender *client.Client
	// attended tells that a person sent that prompt.
	attended bool
	release  func()   // Set while jobs hold the session open.
	asked    []string // The ids of the approvals that wait and have been announced.
	closed   bool
}

// Track returns a session's tracker.
func (b *Board) Track(session Session, c Conversation) *Tracker {
	id := c.View().Session.ID
	counter := &counter{board: b, id: id, session: session}
	return &Tracker{board: b, id: id, session: session, conversation: c, counter: counter}
}

// Post brings the row up to date.
func (t *Tracker) Post() {
	if t.closed {
		return
	}
	c := t.conversation
	jobs, viewers := c.Jobs(), c.Viewers()
	task := row(c.View(), marks.Get(c), jobs)
	t.board.change(t.id, func(e *entry) { e.task, e.jobs, e.viewers = task, jobs, viewers })
}

// Follow takes each change of the session. Keys and streamed text cost it nothing.
func (t *Tracker) Follow(change state.Change) {
	switch change.Type {
	case state.ChangeAppend, state.ChangeDraft, state.ChangeComments:
		return
	case state.ChangeItem:
		if mayHaveEdited(*change.Item) {
			t.count()
		}
	case state.ChangeApprovalClosed:
		t.asked = slices.DeleteFunc(t.asked, func(id string) bool { return id == change.ApprovalID })
	}
	t.Post()
	if a := change.Approval; a != nil && !slices.Contains(t.asked, a.ID) && !t.conversation.Operating() {
		t.asked = append(t.asked, a.ID)
		t.announceQuestion(*a)
	}
}

func mayHaveEdited(item state.Item) bool {
	kinds := []state.ToolKind{state.ToolEdit, state.ToolCommand, state.ToolOther}
	return item.Tool != nil && !item.Open() && slices.Contains(kinds, item.Tool.Kind)
}

func (t *Tracker) count() {
	if t.sender != nil && t.conversation.View().Session.Title != "" {
		t.counter.countSoon(t.sender)
	}
}

// Began tells that a client's prompt has started work.
func (t *Tracker) Began(sender *client.Client, attended bool) {
	t.sender, t.attended = sender, attended
	t.count()
	t.Serves() // The person takes over what a script has left.
	t.Seen()
}

// Prompted tells that the work is a turn, and not a slash command or a shell command.
func (t *Tracker) Prompted() {
	if c := t.conversation; leftAlone.Get(c) && marks.Get(c).Start == "" {
		leftAlone.Change(c, func(alone *bool) { *alone = false })
	}
}

// Sender returns the client of the latest prompt, or nil if there was none since the session opened.
func (t *Tracker) Sender() *client.Client { return t.sender }

// Seen tells that the person has dealt with the session, so that a failure is no longer listed.
func (t *Tracker) Seen() {
	if marks.Get(t.conversation).Failed != "" {
		changeMark(t.conversation, func(m *mark) { m.Failed, m.Changed = "", state.Lines{} })
	}
	t.Post()
}

// Close leaves the row of a closed session, once that is saved for the last time.
func (t *Tracker) Close() {
	info := t.conversation.View().Session
	info.Warnings, info.Failure, info.Ports = nil, nil, nil
	if left := (Record{info, t.conversation.Stored()}).Row(); isListed(left) && !info.Working() {
		t.leave(&left)
	} else {
		t.leave(nil)
	}
}

// Delete leaves no row.
func (t *Tracker) Delete() { t.leave(nil) }

func (t *Tracker) leave(left *state.Task) {
	if !t.closed {
		t.closed = true
		t.board.remove(t.id, left)
	}
}

func (t *Tracker) announceQuestion(approval state.Approval) {
	info := t.conversation.View().Session
	t.board.announce(news{event(state.EventWaiting, info, "needs your answer: "+asking(approval)), t.sender})
	if marks.Get(t.conversation).Start == InBackground {
		t.board.manager.Go(func(context.Context) {
			asks := report{Notice: quoted(info) + " needs your answer"}
			_ = t.board.tell(info.StartedBy, info.ID, asks) // The list has it too.
		})
	}
}

// Ending is how a turn has ended.
type Ending struct {
	Status state.ItemStatus
	// Why is set unless it is done.
	Why string
	// More tells that a queued prompt goes on at once.
	More bool
	// Awaited tells that a program waits for the result, and reports it itself.
	Awaited bool
}

// Ended takes the end of a turn. Call announce once the session's status shows that.
func (t *Tracker) Ended(end Ending) (announce func()) {
	c := t.conversation
	info, start := c.View().Session, marks.Get(c).Start
	if start == InSet && (t.sender == nil || t.session.Context().Err() != nil) {
		start = InBackground // The starter's wait has ended with the server.
	}
	failed := end.Status == state.ItemFailed
	if info.Title == "" && start == "" || end.More && !failed {
		return func() {}
	}
	t.count()
	unseen := failed && !end.More && !t.board.inSight(c.Viewers())
	if start != "" || unseen {
		task, _ := t.board.Find(t.id)
		changeMark(c, func(m *mark) {
			m.Start = ""
			if start == InBackground {
				m.Untold = reportOf(info, end)
			}
			if unseen {
				m.Failed, m.Changed = reason(end.Why), task.Changed
			}
		})
	}
	return func() {
		if start == InBackground {
			t.board.manager.Go(func(context.Context) { t.board.tellParent(t.id) })
		}
		if start == InSet || end.Awaited || end.Status == state.ItemCancelled {
			return
		}
		kind := state.EventDone
		if failed {
			kind = state.EventFailed
		}
		t.board.announce(news{event(kind, info, outcome(info, end)), t.sender})
	}
}
