package editor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"agentls/internal/base/rpc"
	"agentls/internal/base/wake"
	"agentls/session"
	"agentls/session/state"
	"agentls/session/tasks"
)

// follower shows one turn in an editor that has no view of sessions.
type follower struct {
	*Actions
	session  *session.Session
	promptID string
	// forReading tells that the reply is the point of the turn, and not its edits.
	forReading bool
	woken      wake.Signal
	view       state.Snapshot
	turnID     string // Known once the prompt has left the queue.

	waiting []state.Approval // Guarded by the commands' lock.
}

func (f *follower) token() protocol.ProgressToken { return protocol.String("agentls/" + f.promptID) }

func (f *follower) run(subscription *session.Subscription, prompt string) {
	report, end := f.beginProgress(oneLine(prompt))
	asked := map[string]context.CancelFunc{}
	for f.ctx.Err() == nil {
		if update, ok := subscription.Take(); ok {
			f.view.Reduce(update)
		}
		if i := f.view.ItemIndex(f.promptID); i >= 0 {
			f.turnID = f.view.Items[i].TurnID
		}
		f.askAbout(asked)
		if f.ended() {
			end()
			f.showOutcome()
			return
		}
		report(f.activity())
		select {
		case <-f.woken:
		case <-f.ctx.Done():
		}
	}
}

// items returns the turn's items, or the one with which a slash command answered.
func (f *follower) items() []state.Item {
	return slices.DeleteFunc(slices.Clone(f.view.Items), func(item state.Item) bool {
		return item.ID != f.promptID && (f.turnID == "" || item.TurnID != f.turnID)
	})
}

func (f *follower) ended() bool {
	if !f.view.Session.Working() {
		return true
	}
	if items := f.items(); f.turnID == "" { // A review's or an operation's item comes at its end.
		return f.promptID == "" || len(items) > 0 && !items[0].Open()
	}
	for _, item := range slices.Backward(f.view.Items) {
		if item.TurnID != "" {
			return item.TurnID != f.turnID
		}
	}
	return false
}

// activity says in a few words what the turn is doing.
func (f *follower) activity() string {
	if slices.ContainsFunc(f.items(), state.Item.Queued) {
		return "queued"
	}
	if approvals := f.approvals(); len(approvals) > 0 {
		return "waiting for you: " + oneLine(title(approvals[0]))
	}
	return tasks.Doing(f.items())
}

func (f *follower) showOutcome() {
	items := f.items()
	if len(items) == 0 {
		return
	}
	last := items[len(items)-1]
	switch {
	case last.Status == state.ItemFailed && (last.Kind == state.ItemNotice || last.Kind == state.ItemAside):
		f.showMessage(protocol.MessageTypeError, last.Text)
	case last.Kind == state.ItemAssistant || last.Kind == state.ItemAside || last.Kind == state.ItemNotice:
		text := strings.TrimSpace(last.Text)
		if !f.forReading || oneLine(text) == text || !f.showAsDocument("reply-"+last.ID+".md", text+"\n") {
			f.showMessage(protocol.MessageTypeInfo, cmp.Or(text, "Done"))
		}
	default:
		f.showMessage(protocol.MessageTypeInfo, "Done")
	}
}

// beginProgress returns functions that do nothing in an editor that shows no progress.
func (f *follower) beginProgress(message string) (report func(message string), end func()) {
	create := &protocol.WorkDoneProgressCreateParams{Token: f.token()}
	shown := f.editor.progress &&
		f.editor.call(f.ctx, queryTimeout, protocol.MethodWindowWorkDoneProgressCreate, create, nil) == nil
	send := func(value any) {
		if shown {
			raw, _ := rpc.Marshal(value) // Strings always encode.
			f.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: f.token(), Value: raw})
		}
	}
	send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: "agentls", Message: &message, Cancellable: new(true)})
	report = func(next string) {
		if next != message {
			message = next
			send(protocol.WorkDoneProgressReport{Kind: "report", Message: &message})
		}
	}
	return report, func() { send(protocol.WorkDoneProgressEnd{Kind: "end"}) }
}
