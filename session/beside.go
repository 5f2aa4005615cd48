package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentls/internal/base/bug"
	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
)

// maxBeside bounds the work that runs beside a session's turn.
const maxBeside = 10

// Side is a model's work beside the turns, which one item shows. It takes no place in the queue or the history.
// It implements aside.Session and reviewer.Session.
type Side struct {
	in     *Incoming
	itemID string
}

// Beside accepts a slash command that is such work, and starts that.
// The item is the command's answer, unless it is a tool's: that only shows the work, and a notice answers.
func (in *Incoming) Beside(item state.Item, run func(context.Context, Side) error) (state.Sent, error) {
	s := in.session
	in.title = cut.Headline(in.Text)
	item.ID, item.Status = in.itemID, state.ItemRunning
	if item.Tool != nil {
		item.ID = random.ID()
	}
	b := Side{in, item.ID}
	return state.Sent{ItemID: in.itemID}, s.state.Try(func(l *locked) error {
		if len(l.ownCommands) >= maxBeside {
			return problem.Busy.Errorf("%d things run beside the turn already; wait for one, or /stop", maxBeside)
		}
		if err := l.accept(in, item); err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(s.ctx)
		l.ownCommands[item.ID], l.sides[item.ID] = cancel, in
		l.announceWork(in)
		l.put(item)
		s.Go(func(context.Context) error {
			defer cancel()
			err := bug.Catch("work beside session "+s.id, func() error { return run(ctx, b) })
			s.state.With(func(l *locked) { b.end(ctx, l, err) })
			return nil
		})
		return nil
	})
}

func (b Side) end(ctx context.Context, l *locked, err error) {
	status, why := state.ItemDone, ""
	switch {
	case err == nil:
	case l.session.ctx.Err() != nil:
		status, why = state.ItemFailed, errOperationStopped.Error()
	case ctx.Err() != nil:
		status, why = state.ItemCancelled, "Cancelled"
	default:
		status, why = state.ItemFailed, err.Error()
	}
	answers := b.itemID == b.in.itemID
	l.revise(b.itemID, func(item *state.Item) {
		if item.Status = status; answers && status == state.ItemFailed {
			item.Text = strings.TrimSpace(item.Text + "\n\n" + why)
		}
	})
	if !answers && why != "" {
		l.put(state.Item{ID: b.in.itemID, Kind: state.ItemNotice, Status: status, Text: why})
	}
	delete(l.ownCommands, b.itemID)
	delete(l.sides, b.itemID)
	l.announceStatus()
	l.saveOrWarn()
	if !answers && ctx.Err() == nil {
		b.announce(l, why)
	}
}

// announce tells a person who is elsewhere that a review has ended, with why if it has failed.
func (b Side) announce(l *locked, why string) {
	awaited := b.in.Unattended && slices.Contains(taskConversation{l}.Viewers(), b.in.Client)
	i := l.view.ItemIndex(b.itemID)
	if awaited || i < 0 {
		return
	}
	kind, predicate := state.EventDone, "is reviewed: "+l.view.Items[i].Tool.Summary
	if why != "" {
		kind, predicate = state.EventFailed, "is not reviewed: "+cut.Headline(why)
	}
	l.session.manager.Tasks.Announce(b.in.Client, kind, l.view.Session, predicate)
}

// onlySidesRun reports whether the session is at work, but on no turn, operation or "!command".
func (l *locked) onlySidesRun() bool {
	return l.running == nil && len(l.sides) > 0 && len(l.sides) == len(l.ownCommands)
}

// takeBackSide ends the work that a prompt has started beside the turn, and returns that prompt, or else nil.
func (l *locked) takeBackSide(promptID string) *Incoming {
	for itemID, cancel := range l.ownCommands {
		if in := l.sides[itemID]; in != nil && in.itemID == promptID {
			cancel()
			return in
		}
	}
	return nil
}

// CancelBeside ends the work beside the turn whose items match, and reports whether there was any.
func (in *Incoming) CancelBeside(match func(state.Item) bool) (found bool) {
	in.session.state.With(func(l *locked) {
		for _, item := range l.view.Items {
			if cancel := l.ownCommands[item.ID]; cancel != nil && match(item) {
				cancel()
				found = true
			}
		}
	})
	return found
}

// Append adds to the item's text.
func (b Side) Append(text string) {
	b.in.session.state.With(func(l *locked) { l.append(b.itemID, text) })
}

// Revise changes the item.
func (b Side) Revise(change func(*state.Item)) {
	b.in.session.state.With(func(l *locked) { l.revise(b.itemID, change) })
}

// Conclude closes a tool's item, and answers the command with a notice.
func (b Side) Conclude(notice state.Item) {
	b.in.session.state.With(func(l *locked) {
		l.revise(b.itemID, func(item *state.Item) { item.Status = state.ItemDone })
		l.show(b.in, Outcome{Notice: notice})
	})
}

func (b Side) charge(usage state.Usage) {
	b.in.session.state.With(func(l *locked) { l.describe(func(info *state.Session) { info.Usage.Add(usage) }) })
}

// Continue has the native agent answer a history, with the prefix of the session's turns.
func (b Side) Continue(ctx context.Context, messages []history.Message, show func(text string)) error {
	s := b.in.session
	next := s.NextTurn(b.in.Client, config.Chosen{})
	agent, able := next.Agent.(Continuer)
	if next.Err != nil || !able {
		return cmp.Or(next.Err, problem.NoModel.Errorf("%s cannot answer on the side", next.Settings.Agent))
	}
	// This turn never runs, so like one that has ended it changes nothing.
	w := &work{session: s, prompt: b.in, files: s.manager.hub.Open(s.cwd, b.in.Client.Editor)}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	defer w.cancel(nil)
	t := &Turn{Config: next.Config, Info: s.Info(), Files: w.files, work: w}
	t.Info.Model = next.Model
	if !s.hasFolder() { // A server could not start there.
		t.Settings.MCP = nil
	}
	t.Files = gate{t.work.session, t.Config}.withServers(t.Files, t.Rules)
	t.addParts()
	defer t.Budget.Close()
	usage, err := agent.Continue(w.ctx, t, messages, show)
	b.charge(usage)
	return err
}
