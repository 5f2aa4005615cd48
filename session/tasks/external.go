package tasks

import (
	"context"
	"maps"

	"agentls/session/client"
	"agentls/session/notice"
	"agentls/session/state"
)

// External is an agent that runs as a program of its own: a delegate, or one that its hooks report.
type External struct {
	state.Session
	// Sender is the client in whose environment notify.command runs.
	Sender *client.Client
	// Reports tells that its hooks have been heard. Without them it counts as running until its terminal closes.
	Reports bool
	// Unborn marks agentls itself as a delegate, which is listed by the session that it is about to make.
	Unborn bool
	// Quiet tells that its end is no news, as when the person has stopped it.
	Quiet bool
	// Lost tells that the server is stopping, and takes it for ended although it may go on.
	Lost bool
}

func (x External) row() state.Task {
	task := state.Task{Session: x.Session, State: state.TaskDone, CanStop: true}
	switch {
	case x.Unborn:
	case x.Status == state.SessionWaiting:
		task.State, task.Doing = state.TaskWaiting, "asking in its own terminal"
	case x.Status == state.SessionRunning:
		task.State, task.Doing = state.TaskRunning, "working in its own terminal"
	}
	return task
}

// PostExternal takes how an external agent stands now, and its status before, which is "" for a new one.
func (b *Board) PostExternal(x External, before state.SessionStatus) {
	if task := x.row(); isListed(task) {
		b.change(x.ID, func(e *entry) { e.task = task })
	} else {
		b.remove(x.ID, nil)
	}
	wasAtWork := before == state.SessionRunning || before == state.SessionWaiting
	if x.StartedBy != "" && !x.Lost && wasAtWork != isListed(x.row()) {
		b.manager.Go(func(context.Context) { b.noteDelegate(x.Session) })
	}
	switch {
	case x.Status == before || x.Quiet || x.Lost:
	case x.Status == state.SessionWaiting:
		b.Announce(x.Sender, state.EventWaiting, x.Session, "needs your answer")
	case x.Status == state.SessionIdle && wasAtWork:
		b.Announce(x.Sender, state.EventDone, x.Session, "is done")
	case x.Status == state.SessionEnded && wasAtWork:
		b.externalDied(x)
	}
}

// noteDelegate keeps with the parent whether a delegate is at work.
func (b *Board) noteDelegate(delegate state.Session) {
	b.telling.Lock()
	defer b.telling.Unlock()
	_, atWork := b.Find(delegate.ID)
	_ = b.manager.With(delegate.StartedBy, func(parent Session) { // It may have been deleted.
		changeMark(parent, func(m *mark) {
			others := m.Delegates
			m.Delegates = map[string]string{delegate.ID: quoted(delegate)}
			maps.Copy(m.Delegates, others)
			if !atWork {
				delete(m.Delegates, delegate.ID)
			}
		})
	})
}

// tellOfLost tells a parent of the delegates that were at work when the server before stopped.
func (b *Board) tellOfLost(parentID string, delegates map[string]string) {
	_ = b.manager.With(parentID, func(parent Session) { // Another process has it, and may know of them.
		for id, title := range delegates {
			changeMark(parent, func(m *mark) { delete(m.Delegates, id) })
			text := "The server stopped while the delegate " + title + " was at work. It may have ended, or run on"
			_ = parent.Tell(notice.Text(text), withoutTornWords(text)+".") // The next save reports a store that fails.
		}
	})
}

func (b *Board) externalDied(x External) {
	predicate := "has ended, and did not say whether it was done"
	if x.Reports || x.Unborn {
		predicate = "has ended before it was done"
		b.Announce(x.Sender, state.EventFailed, x.Session, predicate)
	}
	if x.StartedBy == "" {
		return
	}
	text := "The delegate " + quoted(x.Session) + " " + predicate
	b.manager.Go(func(context.Context) {
		_ = b.manager.With(x.StartedBy, func(parent Session) { // It may have been deleted.
			_ = parent.Tell(notice.Text(text), withoutTornWords(text)+". Its work may be incomplete.")
		})
	})
}
