package native

import (
	"context"

	"github.com/sourcegraph/conc/iter"

	"agentls/providers/native/tools"
	"agentls/session/history"
	"agentls/session/state"
)

// maxParallel is how many calls run at once.
const maxParallel = 8

// callAll runs a reply's calls and records their results, in the reply's order.
// Only neighbours run at once, so a read after an edit sees that edit.
func (l *loop) callAll(ctx context.Context, calls []history.Call, flaws []string) error {
	clear(l.spoilt)
	for len(calls) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := 1
		for n < min(len(calls), maxParallel) && l.parallel(calls[n-1]) && l.parallel(calls[n]) {
			n++
		}
		l.turn.Errors.Hold(n < len(calls) && l.edits(calls[n-1], flaws[n-1]) && l.edits(calls[n], flaws[n]))
		started := make([]func() history.Message, n)
		for i := range started {
			started[i] = l.start(ctx, calls[i], flaws[i])
		}
		results := finishAll(started)
		for _, result := range results {
			l.repeats.learn(result)
		}
		if err := l.turn.Record(results...); err != nil {
			return err
		}
		calls, flaws = calls[n:], flaws[n:]
	}
	return nil
}

// start shows a call and returns what runs it. A call with a flaw is not run: its result is the flaw.
func (l *loop) start(ctx context.Context, call history.Call, flaw string) func() history.Message {
	tool := tools.Find(l.kit.Tools, call.Name)
	if flaw == "" {
		l.lapses = 0
		shell := tools.Find(l.kit.Tools, "shell") // It runs a skill's lines.
		return tools.Start(ctx, l.turn, l.around([]tools.Tool{tool, shell}), call)
	}
	if tool.Kind == state.ToolEdit {
		l.spoilt.add(tools.Call{Turn: l.turn, Arguments: call.Arguments})
	}
	refusal := tools.Refuse(l.turn, call, flaw)
	return func() history.Message { return refusal }
}

func (l *loop) parallel(call history.Call) bool { return tools.Find(l.kit.Tools, call.Name).Parallel }

func (l *loop) edits(call history.Call, flaw string) bool {
	return flaw == "" && tools.Find(l.kit.Tools, call.Name).Kind == state.ToolEdit
}

func finishAll(started []func() history.Message) []history.Message {
	if len(started) == 1 {
		return []history.Message{started[0]()}
	}
	all := iter.Mapper[func() history.Message, history.Message]{MaxGoroutines: len(started)}
	return all.Map(started, func(finish *func() history.Message) history.Message { return (*finish)() })
}
