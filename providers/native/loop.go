package native

import (
	"context"
	"errors"

	"agentls/providers/model"
	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/history"
)

// maxUnusable is how many replies in a row may have only calls that cannot run.
const maxUnusable = 4

// loop is the work on one turn.
type loop struct {
	turn   *session.Turn
	model  model.Sized
	tools  []tools.Tool
	system string
	// unusable counts the latest replies of which no call could run.
	unusable int
	tokens   tokenCounts
	repeats  repeats
}

// run takes steps until the model has nothing more to do and the person nothing to add.
func (l *loop) run(ctx context.Context) error {
	for {
		called, err := l.step(ctx)
		if err != nil {
			return err
		}
		steered, err := l.turn.Steer()
		if err != nil || !called && !steered {
			return err
		}
	}
}

// step gets one reply and runs its calls. It reports whether there were any.
func (l *loop) step(ctx context.Context) (bool, error) {
	if err := l.turn.Budget.Await(ctx); err != nil {
		return false, err
	}
	if err := announceMode(l.turn); err != nil {
		return false, err
	}
	reply, err := l.askCompacting(ctx)
	if err != nil {
		return false, err
	}
	l.turn.Budget.CountStep()
	l.turn.AddUsage(reply.Usage)
	message, flaws := checkCalls(l.tools, reply)
	if len(message.Calls) == 0 {
		return false, l.conclude(reply)
	}
	if err := l.repeats.check(ctx, l.turn, message.Calls, flaws); err != nil {
		return false, err
	}
	if err := l.turn.Record(message); err != nil {
		return false, err
	}
	l.unusable++ // A call that can run sets it back to 0.
	if err := l.callAll(ctx, message.Calls, flaws); err != nil {
		return false, err
	}
	if l.unusable == maxUnusable {
		return false, &model.Fault{
			Cause:  "The model keeps sending tool calls that are cut off or malformed",
			Advice: "Ask for a smaller step, or pick another model with /model.",
		}
	}
	return true, ctx.Err()
}

// ask streams the model's next reply into the transcript.
func (l *loop) ask(ctx context.Context) (model.Reply, error) {
	request := model.Request{System: l.system, Messages: l.turn.History()}
	for _, t := range l.tools {
		request.Tools = append(request.Tools, model.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	shown := newDisplay(l.turn)
	reply, err := model.Retry(ctx, l.model, request, shown.add, shown.retract)
	if tooLong(err) {
		shown.discard()
	}
	if err != nil {
		return reply, errors.Join(err, shown.interrupt())
	}
	shown.finish()
	return reply, nil
}

// start shows a call and returns what runs it. A call with a flaw is not run: its result is the flaw.
func (l *loop) start(ctx context.Context, call history.Call, flaw string) func() history.Message {
	if flaw == "" {
		l.unusable = 0
		return tools.Start(ctx, l.turn, l.tools, call)
	}
	refusal := tools.Refuse(l.turn, call, flaw)
	return func() history.Message { return refusal }
}

// conclude records a reply without calls, and says so if it is not a whole answer.
func (l *loop) conclude(reply model.Reply) error {
	switch {
	case reply.Truncated:
		l.turn.Notice(`The reply reached the model's output limit. Send "continue" for the rest.`)
	case reply.Message.Text == "":
		l.turn.Notice("The model ended its turn without an answer.")
	}
	if reply.Message.Text == "" {
		return nil // Providers refuse a history with an empty message.
	}
	return l.turn.Record(reply.Message)
}
