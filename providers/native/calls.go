package native

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"agentls/providers/native/tools"
	"agentls/session/history"
)

// maxParallel is how many calls run at once.
const maxParallel = 8

// callAll runs a reply's calls and records their results, in the reply's order.
// Only neighbours run at once, so a read after an edit sees that edit.
func (l *loop) callAll(ctx context.Context, calls []history.Call, flaws []string) error {
	for len(calls) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := 1
		for n < min(len(calls), maxParallel) && l.parallel(calls[n-1]) && l.parallel(calls[n]) {
			n++
		}
		started := make([]func() history.Message, n)
		for i := range started {
			started[i] = l.start(ctx, calls[i], flaws[i])
		}
		if err := l.turn.Record(finishAll(started)...); err != nil {
			return err
		}
		calls, flaws = calls[n:], flaws[n:]
	}
	return nil
}

func (l *loop) parallel(call history.Call) bool {
	return slices.ContainsFunc(l.tools, func(tool tools.Tool) bool { return tool.Parallel && tool.Name == call.Name })
}

func finishAll(started []func() history.Message) []history.Message {
	if len(started) == 1 {
		return []history.Message{started[0]()}
	}
	all := iter.Mapper[func() history.Message, history.Message]{MaxGoroutines: len(started)}
	return all.Map(started, func(finish *func() history.Message) history.Message { return (*finish)() })
}
