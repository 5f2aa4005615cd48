// Package board is a live list of tasks to act on, which the views of tasks and of attempts both are.
//
// No row moves while it is open: a new one goes to the end, and one that has left the server's list stays, dimmed.
// So a key never reaches another row than the one that the person saw.
package board

import (
	"cmp"
	"slices"

	"agentls/clients/tui/card"
	"agentls/clients/tui/editor"
	"agentls/clients/tui/sheet"
	"agentls/session/state"
)

// Kind is what sets one view apart from the other.
type Kind interface {
	// Fetch asks for the rows.
	Fetch(done func([]state.Task, error))
	// Head draws what stands above the rows, which are nil until they have come.
	Head(scene sheet.Scene, rows []Row) []string
	Columns() []Column
	// Detail draws more of the selected row, in room rows at most.
	Detail(scene sheet.Scene, row Row, room int) []string
	// Actions returns what else can be done with a row.
	Actions(row Row) []Action
}

// Row is a task as the server last listed it.
type Row struct {
	state.Task
	// Gone tells that it is listed no more.
	Gone bool
	// Landed tells that it is gone since the person has landed it from here.
	Landed bool
}

// Name is what messages call the row.
func (r Row) Name() string {
	if r.Attempt != nil {
		return r.Attempt.Name
	}
	return cmp.Or(r.Session.Title, "Untitled")
}

// Action is what a key does with a row.
type Action struct {
	Key, Hint string
	Do        func()
}

// Board is the list.
type Board struct {
	host   sheet.Host
	kind   Kind
	footer sheet.Footer
	left   bool

	rows     []Row
	fetching sheet.Latest
	// selected and top are indexes of rows, of which page are in view.
	selected, top, page int

	card *card.Card
	// landing is the id of the session that the last key has landed. A question that follows is shown unasked.
	landing string
	// known are the ids of the approvals that waited before that.
	known []string
	// landed has the ids of the sessions whose work has landed from here, until they have more.
	landed map[string]bool
}

// New returns a board, and asks for its rows.
func New(host sheet.Host, kind Kind) *Board {
	b := &Board{host: host, kind: kind, landed: map[string]bool{}}
	b.fetch()
	return b
}

func (b *Board) fetch() {
	b.fetching.Run(func(done func()) {
		b.kind.Fetch(func(tasks []state.Task, err error) {
			defer done()
			b.footer.Fail(err)
			if err == nil {
				b.Show(tasks)
			}
		})
	})
}

// Show takes the server's list as it is now.
func (b *Board) Show(tasks []state.Task) {
	if b.rows == nil {
		b.rows = []Row{}
	}
	for i, row := range b.rows {
		row.Session.Ports = nil
		left := state.Task{Session: row.Session, Attempt: row.Attempt}
		b.rows[i] = Row{Task: left, Gone: true, Landed: b.landed[row.Session.ID]}
	}
	for _, task := range tasks {
		if task.CanLand {
			delete(b.landed, task.Session.ID)
		}
		if i := b.index(task.Session.ID); i >= 0 {
			b.rows[i] = Row{Task: task}
		} else {
			b.rows = append(b.rows, Row{Task: task})
		}
	}
	b.followApprovals()
}

func (b *Board) index(sessionID string) int {
	return slices.IndexFunc(b.rows, func(r Row) bool { return r.Session.ID == sessionID })
}

// Follow keeps the rows and the open card current.
func (b *Board) Follow(news sheet.News) {
	if news == sheet.TasksChanged {
		b.fetch()
	} else {
		b.followApprovals()
	}
}

// asking returns a session with what waits in it. The client's own session need not have a row.
func (b *Board) asking(sessionID string) (state.Session, *state.Approval) {
	if i := b.index(sessionID); i >= 0 {
		return b.rows[i].Session, b.rows[i].Approval
	}
	scene := b.host.Scene()
	if len(scene.Approvals) == 0 {
		return scene.Session, nil
	}
	return scene.Session, &scene.Approvals[0]
}

// unlisted returns what waits in the client's own session, unless a row shows that.
func (b *Board) unlisted() *state.Approval {
	own := b.host.Scene().Session.ID
	if _, approval := b.asking(own); b.rows != nil && b.index(own) < 0 {
		return approval
	}
	return nil
}

func (b *Board) followApprovals() {
	if b.card != nil {
		_, approval := b.asking(b.card.SessionID())
		b.card.Show(approval)
	}
	if b.landing == "" {
		return
	}
	for _, id := range []string{b.landing, b.host.Scene().Session.ID} {
		if _, approval := b.asking(id); approval != nil && !slices.Contains(b.known, approval.ID) {
			b.landing = ""
			b.answer(id)
			return
		}
	}
}

func (b *Board) answer(sessionID string) {
	session, approval := b.asking(sessionID)
	b.card = card.New(b.host, session, *approval)
	b.host.Open(b.card)
}

// Field is nil: nothing is typed here.
func (b *Board) Field() *editor.Editor { return nil }

// Leave keeps a late question from opening its card.
func (b *Board) Leave() string {
	b.landing, b.left = "", true
	return ""
}
