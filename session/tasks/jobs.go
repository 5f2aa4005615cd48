package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"agentls/internal/base/cut"
	"agentls/session/client"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/terminal"
)

// abandonedAfter is how long jobs run on with no client. A working day's absence must not end a dev server.
const abandonedAfter = 8 * time.Hour

// Job is a command that runs beside a conversation.
type Job struct {
	ID   int
	Line string
	// Unconfined returns its process, or nil if it has none outside the sandbox.
	Unconfined func() *terminal.Process
}

// Describe names what runs: the jobs, or else the servers that a hosted agent has started by itself.
func Describe(jobs []Job, ports []state.Port) string {
	var names []string
	for _, job := range jobs {
		names = append(names, fmt.Sprintf("job %d (%s)", job.ID, withoutTornWords(inShort(job.Line))))
	}
	if len(jobs) == 0 {
		for _, port := range ports {
			names = append(names, "the server on port "+strconv.Itoa(port.Inside))
		}
	}
	return strings.Join(cut.Few(names, 5), ", ")
}

// Serves tells that a job has begun or ended, or the ports have changed. What a person's prompt has started keeps
// the session open. What a script's has ends when that closes, since nobody knows of it.
func (t *Tracker) Serves() {
	c := t.conversation
	if t.closed || t.session.Context().Err() != nil {
		return // The mark stays, for Opened.
	}
	running := Describe(c.Jobs(), c.View().Session.Ports)
	if marks.Get(c).Serving != running {
		changeMark(c, func(m *mark) { m.Serving = running })
	}
	switch {
	case running == "":
		t.LetGo()
	case t.release == nil && t.attended:
		t.release = c.Hold()
	}
	t.Post()
}

// LetGo lets the session close, whatever still runs in it.
func (t *Tracker) LetGo() {
	if t.release != nil {
		t.release()
		t.release = nil
	}
}

// Opened returns what the person and the model are to be told as the session opens, or "".
func (t *Tracker) Opened() (news string) {
	if ended := marks.Get(t.conversation).Serving; ended != "" {
		changeMark(t.conversation, func(m *mark) { m.Serving = "" })
		news = "Ended when the server stopped, or with the script that began it: " + ended
	}
	t.Post()
	return news
}

// StopServing ends a session's jobs and servers, and tells the person and the model why.
func (b *Board) StopServing(id, why string) (err error) {
	unopened := b.manager.With(id, func(s Session) {
		if running := marks.Get(s).Serving; running != "" {
			s.StopServing()
			changeMark(s, func(m *mark) { m.Serving = "" })
			err = s.Tell(notice.Text(why+": "+running), why+": "+running)
		}
	})
	return cmp.Or(unopened, err)
}

// Arrive counts a client, until Leave.
func (b *Board) Arrive(c *client.Client) {
	b.state.With(func(s *board) {
		if !c.FromAgent {
			s.clients++
			b.timeAbandonment(s)
		}
	})
}

// Leave forgets a client.
func (b *Board) Leave(c *client.Client) {
	b.state.With(func(s *board) {
		if !c.FromAgent {
			s.clients--
		}
		delete(s.watchers, c)
		b.checkUnheardSoon(s)
		b.timeAbandonment(s)
	})
}

// serving returns the sessions in which jobs or servers run and no turn does.
func (s *board) serving() (ids []string) {
	for id, e := range s.entries {
		if serves(e.task) {
			ids = append(ids, id)
		}
	}
	return ids
}

func serves(task state.Task) bool {
	return (task.Jobs > 0 || len(task.Session.Ports) > 0) && !task.Session.Working()
}

// timeAbandonment keeps a timer running for just as long as jobs run with no client.
func (b *Board) timeAbandonment(s *board) {
	abandoned := s.clients == 0 && len(s.serving()) > 0
	switch {
	case abandoned && s.abandonment == nil:
		s.abandonment = time.AfterFunc(abandonedAfter, func() { b.manager.Go(b.stopAbandoned) })
	case !abandoned && s.abandonment != nil:
		s.abandonment.Stop()
		s.abandonment = nil
	}
}

func (b *Board) stopAbandoned(context.Context) {
	var ids []string
	b.state.With(func(s *board) {
		if s.clients == 0 {
			ids = s.serving()
		}
		s.abandonment = nil
	})
	why := fmt.Sprintf("Stopped after %.0f hours with no client", abandonedAfter.Hours())
	for _, id := range ids {
		_ = b.StopServing(id, why) // A store that fails is reported by whatever saves next.
	}
}
