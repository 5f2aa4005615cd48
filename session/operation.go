package session

import (
	"context"
	"errors"
	"slices"

	"agentls/internal/base/guarded"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/tasks"
	"agentls/session/undo"
	"agentls/session/workspace"
)

// Operation is work on files that takes a turn's place, with no agent: an undo, for one. It can ask the person,
// wait for an editor and be cancelled. It implements undo.Conversation and worktree.Conversation.
type Operation struct{ work *work }

// Action is what an operation does.
type Action func(context.Context, *Operation) (Outcome, error)

// outcomeOf runs an action. Its error becomes its notice.
func (w *work) outcomeOf(run Action) Outcome {
	outcome, err := run(w.ctx, &Operation{w})
	if err != nil {
		return Outcome{Notice: failureNotice(err)}
	}
	return outcome
}

// Operate accepts a slash command that is an operation, and starts that. The verb is as for RequireIdle.
func (in *Incoming) Operate(verb string, run Action) (state.Sent, error) {
	runAndShow := func(w *work) error { //nolint:unparam // The notice has the error.
		outcome := w.outcomeOf(run)
		in.countUnlanded()
		if in.Unattended {
			outcome.Unsent = state.Unsent{}
		}
		w.update(func(l *locked) {
			l.running.cancelled = false // The notice says how it ended.
			l.show(in, outcome)
			l.end(nil) // In the same step, so that a /redo typed at once finds the session idle.
		})
		return nil
	}
	return state.Sent{ItemID: in.itemID}, in.session.state.Try(func(l *locked) error {
		if err := l.requireIdle(verb); err != nil {
			return err
		}
		if err := l.accept(in); err != nil {
			return err
		}
		in.operates = true
		l.begin(in, runAndShow)
		return nil
	})
}

func failureNotice(err error) state.Item {
	item := notice.Text(err.Error())
	item.Status = state.ItemFailed
	if errors.Is(err, context.Canceled) {
		item.Text = "Nothing was changed"
		item.Status = state.ItemCancelled
	}
	return item
}

// operate starts an operation for a program, so it asks nothing and adds no notice.
// wait returns its result, once the session has gone on from it.
func operate[R any](
	s *Session, c *client.Client, verb string, run func(context.Context, *Operation) (R, error),
) (wait func() (R, error), _ error) {
	var result R
	failure := errors.New("agentls has a bug; the log has the details") // It stands if run panics.
	var started *work
	err := s.state.Try(func(l *locked) error {
		if err := l.requireIdle(verb); err != nil {
			return err
		}
		in := s.incoming(c, Prompt{Unattended: true})
		in.operates = true
		started = l.begin(in, func(w *work) error {
			result, failure = run(w.ctx, &Operation{w})
			w.prompt.countUnlanded()
			return nil
		})
		return nil
	})
	return func() (R, error) {
		<-started.ended
		return result, failure
	}, err
}

// Past returns the whole conversation.
func (op *Operation) Past() (past history.Past, err error) {
	op.work.session.state.With(func(l *locked) { past, err = l.past() })
	return past, err
}

// Ask opens an approval and waits for its answer.
func (op *Operation) Ask(ctx context.Context, question state.Approval, edits ...workspace.Edit) (state.Answer, error) {
	a := &approval{Approval: question, request: Request{Edits: edits}}
	return a.result(op.work.session.await(ctx, op.work, "", a))
}

// Offer is Ask for what is to become of the agent's work. Words that come with no choice are its next prompt.
func (op *Operation) Offer(
	ctx context.Context, question state.Approval, edits ...workspace.Edit,
) (state.Answer, error) {
	a := &approval{Approval: question, request: Request{Edits: edits}, takesPrompt: true}
	err := op.work.session.await(ctx, op.work, "", a)
	if a.isPrompt() {
		op.Continue(a.answer.Text, nil)
	}
	return a.result(err)
}

// Continue has the agent take a prompt next, before those that are queued. Then may be nil.
// A prompt that cannot be taken goes to the composer.
func (op *Operation) Continue(prompt string, then Action) {
	w := op.work
	in := w.session.incoming(w.prompt.Client, Prompt{Text: prompt})
	in.Target, in.then = w.prompt.Target, then
	w.update(func(l *locked) {
		if w.ctx.Err() != nil || l.enqueue(in) != nil {
			l.handBack(state.Unsent{Prompts: []string{prompt}})
			return
		}
		l.queue = slices.Insert(l.queue[:len(l.queue)-1], 0, in)
	})
}

// Show puts an item into the transcript, until hide.
func (op *Operation) Show(item state.Item) (hide func()) { return op.work.show(item) }

// Note tells the model something, with the next prompt.
func (op *Operation) Note(text string) { op.work.session.Note(text) }

// StopJobs ends the session's jobs, since its worktree is to go, and says so.
func (op *Operation) StopJobs() {
	s := op.work.session
	running := guarded.Get(&s.state, func(l *locked) []tasks.Job { return taskConversation{l}.Jobs() })
	for _, job := range s.jobs.Running() {
		job.Stop()
	}
	op.tellStopped(tasks.Describe(running, nil))
}

func (op *Operation) tellStopped(names string) {
	if names != "" {
		news := "Stopped with the worktree: " + names
		op.work.session.Notify(notice.Text(news))
		op.Note(news)
	}
}

// StopAgent ends the process of a hosted agent, and says so if that ends a server.
func (op *Operation) StopAgent() {
	next := op.work.session.NextTurn(op.work.prompt.Client, config.Chosen{})
	if agent, hosted := next.HostedAgent(); hosted {
		op.work.session.refreshPorts()
		op.tellStopped(tasks.Describe(nil, op.work.session.Info().Ports))
		agent.Restart(next.Config)
	}
}

// Commit stores a change to files together with the change to the conversation, and then publishes that.
func (op *Operation) Commit(commit undo.Commit) error {
	return op.work.session.state.Try(func(l *locked) error {
		if !l.runs(op.work) || l.unsaved.retired {
			return errStopped
		}
		removed := idsOf(commit.Removed)
		batch := l.batch()
		batch.Durable = true
		batch.Files = &commit.Update
		batch.Items = append(batch.Items, commit.Added...)
		batch.Removed = append(batch.Removed, removed...)
		if commit.Stored != nil {
			batch.Record.Values = commit.Stored(batch.Record.Values)
		}
		if commit.Head != nil {
			batch.Record.Head = *commit.Head
		}
		if err := l.commit(batch); err != nil {
			return err
		}

		l.record.Values = batch.Record.Values
		if commit.Head != nil {
			l.moveHead(*commit.Head)
		}
		if len(removed) > 0 {
			l.removeMany(removed)
		}
		for _, item := range commit.Added {
			l.put(item)
		}
		if commit.Note != "" {
			l.note(commit.Note)
		}
		return nil
	})
}
