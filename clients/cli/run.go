package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

var errCancelled = problem.Cancelled.Errorf("the turn was cancelled")

// run follows one prompt to the end of its turn.
type run struct {
	*CLI
	prompt  api.SendParams
	session state.Snapshot
	printer printer
	// onChange, if it is set, takes the session's changes, and the run prints nothing of a slash command.
	onChange func(state.Change)

	itemID string // The prompt's item, once the server has named it.
	seen   bool   // That item has been in the transcript.
	turnID string // Its turn, once that has started.
	queued bool
	// began is when the time limit began to run: with the command, and again with the turn.
	began       time.Time
	waitedSince time.Time // Set while the turn waits for a vendor's limit to end.

	reloading bool  // A longer snapshot is on its way.
	stopping  error // Why the turn is being cancelled.
	finished  bool
	outcome   error
}

// Run sends a prompt that nobody attends, and prints its turn. A signal cancels the
// turn; a second one returns without waiting for that.
func (c *CLI) Run(ctx context.Context, target conn.Target, words []string, prompt api.SendParams) error {
	r, err := c.newRun(words, prompt)
	if err != nil {
		return err
	}
	return r.toEnd(ctx, target)
}

func (c *CLI) newRun(words []string, prompt api.SendParams) (_ *run, err error) {
	if err := prompt.Budget.Check(); err != nil {
		return nil, err
	}
	prompt.Text, err = readPrompt(words, c.Stdin)
	prompt.Unattended = true
	return &run{CLI: c, prompt: prompt, printer: newPrinter(c)}, err
}

func (r *run) toEnd(ctx context.Context, target conn.Target) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	// A closed stdout must cancel the turn, not kill the process and leave the turn running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	target.Limit = 1
	r.Client.Open(target, r.finish)
	r.began = time.Now()
	for !r.finished {
		select {
		case <-ctx.Done():
			r.abandon(context.Cause(ctx))
		case <-r.silence():
			r.abandon(r.errSilent())
		case event := <-r.Client.Events():
			r.handle(event)
			r.advance()
			r.skipWait()
		case <-signals:
			if r.stopping != nil {
				r.finish(nil)
			}
			r.stop(errCancelled)
		}
	}
	return cmp.Or(r.outcome, r.printer.end())
}

func (r *run) finish(outcome error) {
	if !r.finished {
		r.finished = true
		r.outcome = cmp.Or(r.stopping, outcome)
	}
}

func (r *run) handle(event conn.Event) {
	switch event := event.(type) {
	case conn.Callback:
		event()
	case conn.Attached:
		r.attached(event.Snapshot)
	case conn.Updated:
		r.session.Reduce(event.Update)
		r.report(event.Update.Changes...)
		isSnapshot := func(c state.Change) bool { return c.Type == state.ChangeSnapshot }
		if slices.ContainsFunc(event.Update.Changes, isSnapshot) {
			r.resynced()
		}
	case conn.Disconnected:
		if !event.Retrying {
			r.finish(event.Err)
		}
	case conn.Reconnected:
		if r.stopping != nil {
			r.cancel()
		}
	}
}

func (r *run) attached(snapshot state.Snapshot) {
	again := snapshot.Session.ID == r.session.Session.ID
	r.session = snapshot
	r.report(state.Change{Type: state.ChangeSnapshot, Snapshot: &snapshot})
	if again {
		r.reloading = false
		return
	}
	for _, warning := range snapshot.Session.Warnings {
		if warning.Skipped {
			r.note("agentls: warning: %s", warning.Message)
		}
	}
	r.submit(snapshot.Session.ID, &r.prompt, func(sent state.Sent, err error) {
		r.itemID = sent.ItemID
		switch {
		case err != nil:
			r.finish(err)
		case sent.SwitchTo != "" && !r.JSON:
			r.finish(r.print(sent.SwitchTo + "\n"))
		case sent.ItemID == "" || sent.SwitchTo != "":
			r.finish(nil)
		case r.stopping != nil:
			r.cancel()
		}
	})
}

// resynced asks for more when a snapshot has left out the start of the turn.
func (r *run) resynced() {
	if r.session.HasMore && r.session.ItemIndex(r.itemID) < 0 {
		r.reloading = true
		r.Client.Open(conn.Target{SessionID: r.session.Session.ID, Limit: conn.MaxItems}, r.finish)
	}
}

func (r *run) report(changes ...state.Change) {
	for _, change := range changes {
		switch {
		case r.onChange != nil:
			r.onChange(change)
		case r.JSON:
			if err := r.printJSON(change); err != nil {
				r.stop(err)
			}
		}
	}
}

// advance prints what is new, and finishes once the turn has ended.
func (r *run) advance() {
	if r.finished || r.itemID == "" || r.reloading {
		return
	}
	at := r.session.ItemIndex(r.itemID)
	if at >= 0 {
		r.found(r.session.Items[at])
	}
	switch {
	case at >= 0 && r.session.Items[at].Kind != state.ItemUser:
		r.answered(r.session.Items[at])
	case r.turnID != "":
		r.follow(r.session.Items[at+1:])
	case at < 0 && r.seen:
		r.finish(problem.Cancelled.Errorf("the prompt was taken out of the queue before its turn"))
	case at < 0 && !r.session.Session.Working():
		r.finish(problem.Failed.Errorf("the server stopped before it was done%s", r.lastNotice()))
	case at >= 0 && !r.session.Items[at].Open():
		r.finish(problem.Cancelled.Errorf("the prompt did not get its turn; send it again"))
	}
}

// lastNotice returns, on a line of its own, what a restarted server said last.
func (r *run) lastNotice() string {
	if items := r.session.Items; len(items) > 0 && items[len(items)-1].Kind == state.ItemNotice {
		return "\n" + items[len(items)-1].Text
	}
	return ""
}

// found notes where the prompt stands. Its time limit does not run while it waits in the queue.
func (r *run) found(prompt state.Item) {
	if prompt.TurnID != r.turnID {
		r.began = time.Now()
	}
	r.seen = true
	r.queued = prompt.Queued()
	r.turnID = prompt.TurnID
}

// answered ends a slash command, whose whole result is one item.
func (r *run) answered(item state.Item) {
	switch {
	case item.Open():
	case item.Status == state.ItemFailed:
		r.finish(problem.Failed.Errorf("%s", item.Text))
	case r.JSON || r.onChange != nil:
		r.finish(nil)
	default:
		r.finish(r.print(item.Text + "\n"))
	}
}

func (r *run) follow(items []state.Item) {
	r.printer.showSandbox(r.session.Session)
	var last state.Item
	ended := !r.session.Session.Working()
	for _, item := range items {
		if item.TurnID != r.turnID {
			ended = ended || item.TurnID != "" && item.Kind == state.ItemUser && !item.Queued()
			continue
		}
		last = item
		if err := r.printer.show(item); err != nil {
			r.stop(err)
		}
	}
	switch {
	case !ended:
	case last.Status == state.ItemFailed && last.Kind != state.ItemTool:
		r.finish(problem.Failed.Errorf("%s", last.Text))
	case last.Status == state.ItemCancelled && last.Kind != state.ItemTool:
		r.finish(errCancelled)
	default:
		r.finish(nil)
	}
}

func (r *run) stop(cause error) {
	if r.stopping != nil {
		return
	}
	r.stopping = cause
	if r.prompt.MessageID == "" {
		r.finish(nil)
	} else if r.itemID != "" {
		r.cancel()
	}
}

// cancel ends this prompt's work, and leaves alone a turn that it is queued behind.
func (r *run) cancel() {
	id := r.session.Session.ID
	if r.turnID != "" {
		conn.Go(r.Client, api.ChatCancel, api.SessionParams{SessionID: id}, nil)
		return
	}
	params := api.TakeBackParams{SessionID: id, ItemID: r.itemID}
	conn.Go(r.Client, api.ChatTakeBack, params, func(unsent state.Unsent, _ error) {
		if len(unsent.Prompts) == 0 { // Its turn had just started.
			conn.Go(r.Client, api.ChatCancel, api.SessionParams{SessionID: id}, nil)
		}
	})
}
