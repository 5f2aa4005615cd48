package tasks

import (
	"context"
	"slices"
	"time"

	"agentls/session/client"
	"agentls/session/notice"
	"agentls/session/state"
)

// absence is how long nobody must look before notify.command hears of a question that was open already.
// A window that reloads is back by then.
const absence = 5 * time.Second

// news is an event, with the client in whose environment notify.command would run. That may be nil.
type news struct {
	state.TaskEvent
	sender *client.Client
}

// event makes a sentence of the session's title and what follows it.
func event(kind state.TaskEventKind, info state.Session, predicate string) state.TaskEvent {
	return state.TaskEvent{
		Kind: kind, SessionID: info.ID, Title: inShort(info.Title), Folder: info.Folder(), Agent: info.Agent,
		Text: quoted(info) + " " + predicate, External: info.External,
	}
}

// Announce sends news of a session that its tracker does not know of. The predicate follows the title, as "is done".
// The sender's settings name notify.command.
func (b *Board) Announce(sender *client.Client, kind state.TaskEventKind, info state.Session, predicate string) {
	b.announce(news{event(kind, info, predicate), sender})
}

func (b *Board) announce(n news) {
	b.state.With(func(s *board) {
		if n.sender == nil && n.Kind == state.EventFailed {
			s.orphans = append(s.orphans[max(0, len(s.orphans)-maxEvents+1):], n.TaskEvent)
			b.adoptOrphans(s)
		} else {
			b.deliver(s, n)
		}
	})
}

// adoptOrphans gives them the first of the person's clients that watches, as the one that sent their prompts.
func (b *Board) adoptOrphans(s *board) {
	for c := range s.watchers {
		if !c.FromAgent {
			for _, orphan := range s.orphans {
				b.deliver(s, news{orphan, c})
			}
			s.orphans = nil
		}
	}
}

func (b *Board) deliver(s *board, n news) {
	told := s.remember(n.TaskEvent)
	for _, w := range s.watchers {
		w.push(told)
	}
	e := s.entries[n.SessionID]
	if s.nobodyLooks(e) {
		b.notify(n)
	} else if e != nil && n.Kind == state.EventWaiting {
		e.unheard = &n
	}
}

// remember gives the news of an end its time, and keeps it in place of its session's earlier one.
func (a *audience) remember(event state.TaskEvent) state.TaskEvent {
	if event.Kind == state.EventWaiting { // The list has every question.
		return event
	}
	event.EndedAt = max(time.Now().UnixMilli(), a.lastEnd()+1)
	a.ends = slices.DeleteFunc(a.ends, func(old state.TaskEvent) bool { return old.SessionID == event.SessionID })
	a.ends = append(a.ends[max(0, len(a.ends)-maxEvents+1):], event)
	return event
}

func (a *audience) lastEnd() int64 {
	if len(a.ends) == 0 {
		return 0
	}
	return a.ends[len(a.ends)-1].EndedAt
}

// endsAfter leaves out the sessions that are at work again.
func (s *board) endsAfter(at int64) []state.TaskEvent {
	return slices.DeleteFunc(slices.Clone(s.ends), func(end state.TaskEvent) bool {
		e := s.entries[end.SessionID]
		return end.EndedAt <= at || e != nil && e.task.Session.Working()
	})
}

func looks(c *client.Client, w *watcher) bool { return !w.Away && !c.FromAgent }

// mayLook reports whether a person may be at a client that is attached.
// One that does not watch, such as a script or a plain editor, cannot say that it is away.
// A browser can, and may be in a pocket until it has said otherwise.
func (a *audience) mayLook(c *client.Client) bool {
	if w := a.watchers[c]; w != nil {
		return looks(c, w)
	}
	return !c.Browser
}

// inSight reports whether a person may be at one of a session's viewers. An editor that was left open is not enough.
func (b *Board) inSight(viewers []*client.Client) (seen bool) {
	b.state.With(func(s *board) { seen = slices.ContainsFunc(viewers, s.mayLook) })
	return seen
}

// nobodyLooks reports whether news of an entry, which may be nil, would reach no person.
func (a *audience) nobodyLooks(e *entry) bool {
	for c, w := range a.watchers {
		if looks(c, w) {
			return false
		}
	}
	return e == nil || !slices.ContainsFunc(e.viewers, a.mayLook)
}

// unheard returns the entries whose question was announced to somebody who no longer looks.
func (s *board) unheard() (left []*entry) {
	for _, e := range s.entries {
		if e.unheard != nil && s.nobodyLooks(e) {
			left = append(left, e)
		}
	}
	return left
}

func (b *Board) checkUnheardSoon(s *board) {
	if s.unheardDue || len(s.unheard()) == 0 {
		return
	}
	s.unheardDue = true
	time.AfterFunc(absence, func() {
		b.state.With(func(s *board) {
			s.unheardDue = false
			for _, e := range s.unheard() {
				b.notify(*e.unheard)
				e.unheard = nil
			}
		})
	})
}

// notify runs notify.command in the background.
func (b *Board) notify(n news) {
	if n.sender == nil {
		return
	}
	b.manager.Go(func(ctx context.Context) {
		err := b.manager.Notifier(n.sender, n.TaskEvent).Run(ctx, n.TaskEvent)
		if err != nil && ctx.Err() == nil {
			b.complain(n.TaskEvent, err.Error())
		}
	})
}

// complain tells of a failure in the task's own transcript, and as an event once somebody looks.
func (b *Board) complain(about state.TaskEvent, text string) {
	_ = b.manager.With(about.SessionID, func(s Session) { _ = s.Tell(notice.Text(text), "") }) // The event is left.
	about.Kind, about.Text = state.EventFailed, text
	b.state.With(func(s *board) {
		s.complaint = &about
		for c, w := range s.watchers {
			if looks(c, w) {
				w.push(about)
				s.complaint = nil
			}
		}
	})
}
