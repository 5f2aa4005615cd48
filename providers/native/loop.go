package native

import (
	"context"
	"errors"
	"strings"

	"agentls/providers/mcp"
	"agentls/providers/model"
	"agentls/providers/native/ondemand"
	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/history"
)

// maxLapses is the count of lapses in a row that ends the turn.
const maxLapses = 4

// loop is the work on one turn.
type loop struct {
	turn    *session.Turn
	model   model.Sized
	system  string
	builtIn []tools.Tool
	servers *mcp.Roster
	// around adds what happens before and after each call.
	around func([]tools.Tool) []tools.Tool
	// kit holds the tools of the current step.
	kit ondemand.Kit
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
	l.equip(ctx)
	if err := l.announce(); err != nil {
		return false, err
	}
	reply, err := l.askCompacting(ctx)
	if err != nil {
		return false, l.blameInstructions(err)
	}
	l.turn.Budget.CountStep()
	l.turn.AddUsage(reply.Usage)
	if len(reply.Message.Calls) == 0 {
		return l.conclude(ctx, reply)
	}
	l.equipFor(ctx, reply.Message.Calls)
	message, flaws := checkCalls(l.kit, reply)
	calls := ondemand.Meant(message.Calls)
	if err := l.repeats.check(ctx, l.turn, calls, flaws); err != nil {
		return false, err
	}
	if err := l.turn.Record(message); err != nil {
		return false, err
	}
	l.lapses++ // A call that can run sets it back to 0.
	if err := l.callAll(ctx, calls, flaws); err != nil {
		return false, err
	}
	if l.lapses == maxLapses {
		return false, flawedCalls.fault()
	}
	return true, ctx.Err()
}

// request puts the prefix before a history.
func (l *loop) request(messages []history.Message) model.Request {
	request := model.Request{System: l.system + l.kit.Instructions, Messages: messages}
	for _, t := range l.kit.Tools {
		if !t.Hidden {
			offered := model.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema, Grammar: t.Grammar}
			request.Tools = append(request.Tools, offered)
		}
	}
	return request
}

// ask streams the model's next reply into the transcript.
func (l *loop) ask(ctx context.Context) (model.Reply, error) {
	shown := newDisplay(l.turn)
	reply, err := model.Retry(ctx, l.model, l.request(l.turn.History()), shown.add, shown.retract)
	if tooLong(err) {
		shown.discard()
	}
	if err != nil {
		return reply, errors.Join(err, shown.interrupt())
	}
	shown.finish()
	return reply, nil
}

// tellLateErrors reports whether errors have come since the last result, so that the model is not done after all.
func (l *loop) tellLateErrors(ctx context.Context) (bool, error) {
	note := l.turn.Errors.Parting(ctx, l.turn.Notice)
	if note == "" {
		return false, nil
	}
	return true, l.turn.Record(history.Message{Role: history.RoleUser, Text: note})
}

// conclude records a reply without calls. It reports whether the model is to be asked again.
func (l *loop) conclude(ctx context.Context, reply model.Reply) (again bool, err error) {
	if strings.TrimSpace(reply.Message.Text) != "" { // Providers refuse a history with an empty message.
		if err := l.turn.Record(reply.Message); err != nil {
			return false, err
		}
	}
	lapse := lapseOf(l.kit.Tools, reply)
	if lapse == nil {
		l.lapses = 0
		if reply.Truncated {
			l.turn.Notice(`The reply reached the model's output limit. Send "continue" for the rest.`)
		}
		return l.tellLateErrors(ctx)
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
