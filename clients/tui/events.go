package tui

import (
	"os"
	"slices"
	"syscall"

	"agentls/clients/conn"
	"agentls/clients/tui/sheet"
	"agentls/session/state"
)

// receive is the event loop.
func (a *app) receive(signals <-chan os.Signal) {
	var v view
	for {
		select {
		case <-a.done:
			return
		case signal := <-signals:
			a.update(func() { a.signalled(signal) })
		case <-a.wake:
			a.show(&v, func() {})
		case event := <-a.client.Events():
			a.handleEvent(&v, event)
		}
	}
}

func (a *app) signalled(signal os.Signal) {
	switch signal {
	case syscall.SIGHUP, syscall.SIGTERM:
		a.quit(nil)
	case os.Interrupt, syscall.SIGQUIT:
		if !a.away { // Else it is a key that was meant for the other program.
			a.quit(nil)
		}
	default:
		a.resize()
	}
}

func (a *app) handleEvent(v *view, event conn.Event) {
	switch event := event.(type) {
	case conn.Attached:
		v.attach(event.Snapshot)
		a.show(v, func() { a.attached(event.Composer, event.Snapshot.Draft) })
	case conn.Updated:
		v.reduce(event.Update)
		received := func() { a.receiveDraft(event.Update) }
		if slices.ContainsFunc(event.Update.Changes, func(c state.Change) bool { return c.Type != state.ChangeDraft }) {
			a.show(v, received)
		} else {
			a.update(received)
		}
	case conn.Callback:
		// It runs even after a quit, since closing the connection waits for every answer.
		a.mu.Lock()
		event()
		a.mu.Unlock()
		a.update(func() {
			a.catchUpDraft()
			a.dock.showReview()
		})
	case conn.Disconnected:
		a.update(func() { a.disconnected(event) })
	case conn.Reconnected:
		a.update(func() { a.offline, a.watch.told = "", nil })
	case conn.TasksChanged:
		a.update(func() { a.tasksChanged(event.Summary) })
	case conn.TaskNews:
		a.update(func() { a.notifyOfTask(event.Event) })
	}
}

// show draws the transcript outside the lock, and then puts it on the screen along with a change.
func (a *app) show(v *view, change func()) {
	a.mu.Lock()
	look, height, paging := a.look(), a.height, a.paging
	v.pin.putAway = a.putAway
	if a.startOver {
		a.startOver = false
		v.feed = nil
		v.divider = ""
	}
	a.mu.Unlock()

	finished, next := v.draw(look, height)
	var showPage func()
	if paging != nil {
		look.Unfolded = true
		showPage = paging.draw(&v.snapshot, look)
	} else {
		v.trim()
	}
	a.update(func() {
		previous := a.shown
		a.shown = next
		a.finished = append(a.finished, finished...)
		change()
		a.notify(previous)
		a.showWarnings()
		a.dock.show(a.question(), a.editor.Empty())
		a.tellSheets(sheet.SessionChanged)
		if showPage != nil {
			showPage()
			a.fetchOlder()
		}
	})
}

func (a *app) disconnected(event conn.Disconnected) {
	a.watch.waiting = nil
	switch {
	case !a.inSession(): // Opening the first session fails too, and says why.
	case event.Retrying:
		a.offline = "Reconnecting"
	default:
		a.offline = "Disconnected; sending tries again"
		a.report(event.Err)
	}
}
