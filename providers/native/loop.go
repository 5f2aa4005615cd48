package native

import (
	"context"
	"errors"
	"strings"

	"agentls/providers/model"
	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/history"
)

// maxLapses is the count of lapses in a row that ends the turn.
const maxLapses = 4

// loop is the work on one turn.
type loop struct {
	turn   *session.Turn
	model  model.Sized
	tools  []tools.Tool
	system string
	// lapses counts the latest replies that were no answer and had no call that could run.
	lapses  int
	spoilt  spoilt
	tokens  tokenCounts
	repeats repeats
}

// run takes steps until the model has nothing more to do and the person nothing to add.
func (l *loop) run(ctx context.Context) error {
	for {
		again, err := l.step(ctx)
		if err != nil {
			return err
		}
		steered, err := l.turn.Steer()
		if err != nil || !again && !steered {
			return err
		}
	}
}

// step gets one reply and runs its calls. It reports whether the model has more to do.
func (l *loop) step(ctx context.Context) (bool, error) {
	if err := l.turn.Budget.Await(ctx); err != nil {
		return false, err
	}
	if err := l.turn.Overtaken(); err != nil {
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
		return l.conclude(reply)
	}
	if err := l.repeats.check(ctx, l.turn, message.Calls, flaws); err != nil {
		return false, err
	}
	if err := l.turn.Record(message); err != nil {
		return false, err
	}
	l.lapses++ // A call that can run sets it back to 0.
	if err := l.callAll(ctx, message.Calls, flaws); err != nil {
		return false, err
	}
	if l.lapses == maxLapses {
		return false, flawedCalls.fault()
	}
	return true, ctx.Err()
}

// ask streams the model's next reply into the transcript.
func (l *loop) ask(ctx context.Context) (model.Reply, error) {
	request := model.Request{System: l.system, Messages: l.turn.History()}
	for _, t := range l.tools {
		if !t.Hidden {
			offered := model.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema, Grammar: t.Grammar}
			request.Tools = append(request.Tools, offered)
		}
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

// conclude records a reply without calls. It reports whether that was no answer, so that the model is asked again.
func (l *loop) conclude(reply model.Reply) (again bool, err error) {
	if strings.TrimSpace(reply.Message.Text) != "" { // Providers refuse a history with an empty message.
		if err := l.turn.Record(reply.Message); err != nil {
			return false, err
		}
	}
	lapse := lapseOf(l.tools, reply)
	if lapse == nil {
		l.lapses = 0
		if reply.Truncated {
			l.turn.Notice(`The reply reached the model's output limit. Send "continue" for the rest.`)
		}
		return false, nil
	}
	if l.lapses++; l.lapses == maxLapses {
		return false, lapse.fault()
	}
	l.turn.Notice(lapse.notice)
	if past := l.turn.History(); past[len(past)-1].Text == lapse.note {
		return true, nil
	}
	return true, l.turn.Record(history.Message{Role: history.RoleUser, Text: lapse.note})
}
