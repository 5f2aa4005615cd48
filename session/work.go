package session

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"agentls/internal/base/bug"
	"agentls/internal/base/random"
	"agentls/session/quota"
	"agentls/session/state"
	"agentls/session/tasks"
	"agentls/session/workspace"
)

// ErrCancelled is the cause of a turn's context when the person has cancelled the turn.
var ErrCancelled = fmt.Errorf("%w by the user", context.Canceled)

var (
	errStopped          = errors.New("the turn was interrupted because the server stopped; /retry goes on from here")
	errOperationStopped = errors.New("the server stopped before this command had ended")
)

// work is what a Turn and an Operation have in common. A session does one at a time, and prompts queue behind it.
type work struct {
	id      string
	session *Session
	prompt  *Incoming
	files   *workspace.Workspace
	ctx     context.Context
	cancel  context.CancelCauseFunc
	ended   chan struct{}
}

// running is the session's present work, with what changes about it.
type running struct {
	*work
	// turn is nil for an operation, and until a turn has read its settings.
	turn        *Turn
	cancelled   bool
	taken       bool // The turn has put its prompt into the history.
	compactions int
	steered     chan<- struct{} // See Turn.WatchSteering.
	picked      chan<- string   // See quota.Turn.ShowWait.
}

// begin makes a prompt the session's work, and runs that in the background.
func (l *locked) begin(in *Incoming, run func(*work) error) *work {
	s := l.session
	w := &work{id: random.ID(), session: s, prompt: in, ended: make(chan struct{})}
	w.files = s.manager.hub.Open(s.cwd, in.Client.Editor)
	// Work that ends by itself is never cancelled, so its background processes stay until the session closes.
	w.ctx, w.cancel = context.WithCancelCause(s.ctx)
	l.running = &running{work: w}
	l.announceWork(in)
	s.Go(func(context.Context) error {
		defer close(w.ended)
		err := bug.Catch("a turn of session "+s.id, func() error { return run(w) })
		w.update(func(l *locked) { l.end(err) })
		return nil
	})
	return w
}

// update runs change under the session's lock, unless the work has ended.
func (w *work) update(change func(*locked)) {
	w.session.state.With(func(l *locked) {
		if l.runs(w) {
			change(l)
		}
	})
}

func (l *locked) runs(w *work) bool { return l.running != nil && l.running.work == w }

// turn returns the one that runs and has read its settings, or nil.
func (l *locked) turn() *Turn {
	if l.running == nil {
		return nil
	}
	return l.running.turn
}

// show puts an item into the transcript, until hide.
func (w *work) show(item state.Item) (hide func()) {
	var id string
	w.update(func(l *locked) { id = l.add(item) })
	return func() { w.update(func(l *locked) { l.remove(id) }) }
}

// end closes all that the work opened, and goes on with the queue.
func (l *locked) end(err error) {
	r := l.running
	status, why := r.ending(err)
	slog.Debug("turn ended", "session", l.session.id, "status", status, "error", err)
	l.closeWork(status)
	if l.session.ctx.Err() != nil {
		l.returnQueue()
	}
	if _, atLimit := errors.AsType[*quota.Stopped](err); atLimit {
		why += l.spareQueue()
	}
	retryable := status != state.ItemDone && r.turn != nil && r.prompt.parent == nil && !r.prompt.Target.IsFix()
	if retryable && !r.taken && !r.prompt.begun {
		l.keepUntaken(r.prompt)
	}
	if why != "" {
		l.add(state.Item{Kind: state.ItemNotice, Text: why, Status: status, TurnID: r.id, Retryable: retryable})
	}
	if r.turn != nil && !r.prompt.Target.IsFix() {
		awaited := r.prompt.Unattended && slices.Contains(taskConversation{l}.Viewers(), r.prompt.Client)
		announce := l.task.Ended(tasks.Ending{Status: status, Why: why, More: len(l.queue) > 0, Awaited: awaited})
		defer announce()
	}

	l.running = nil
	if next := l.dequeue(func(*Incoming) bool { return true }); next != nil {
		l.beginTurn(next)
	} else {
		l.announceStatus()
	}
	l.saveOrWarn()
}

// closeWork closes the approvals and the items that the work has open.
func (l *locked) closeWork(status state.ItemStatus) {
	r := l.running
	l.denyApprovals(r.work)
	l.closeItems(status, func(item state.Item) bool { return item.TurnID == r.id })
}

// ending tells how the work has ended, and what to say about that, if anything.
func (r *running) ending(err error) (status state.ItemStatus, why string) {
	atLimit := r.closeBudget()
	switch {
	case r.cancelled:
		return state.ItemCancelled, "Cancelled"
	case atLimit != "":
		return state.ItemFailed, atLimit
	case r.session.ctx.Err() != nil && r.prompt.operates:
		return state.ItemFailed, errOperationStopped.Error()
	case r.session.ctx.Err() != nil:
		return state.ItemFailed, errStopped.Error()
	case err != nil:
		return state.ItemFailed, err.Error()
	case r.prompt.Target.Unfixed():
		return state.ItemDone, "No fix was proposed for the terminal"
	}
	return state.ItemDone, ""
}

// closeBudget returns why the turn was stopped at a limit, or "". A subagent's budget is its parent's.
func (r *running) closeBudget() string {
	if r.turn == nil || r.prompt.parent != nil {
		return ""
	}
	return r.turn.Budget.Close()
}
