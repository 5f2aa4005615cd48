package native

import (
	"context"
	"errors"
	"slices"

	"agentls/providers/native/tools"
	"agentls/session/policy"
	"agentls/session/state"
)

// spoilt holds the files for which an edit of the current reply has failed. Later edits were written for the
// text that it would have left, so the person is not asked about them. Edits never run at once.
type spoilt map[string]bool

// around makes the tools that edit heed and fill the set.
func (s spoilt) around(all []tools.Tool) []tools.Tool {
	for i, tool := range all {
		if tool.Kind != state.ToolEdit {
			continue
		}
		all[i].Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
			call.AfterFailure = slices.ContainsFunc(call.Paths(), func(path string) bool { return s[path] })
			result, err := tool.Run(ctx, call)
			if err != nil && !errors.Is(err, policy.ErrDenied) {
				s.add(call)
			}
			return result, err
		}
	}
	return all
}

func (s spoilt) add(call tools.Call) {
	for _, path := range call.Paths() {
		s[path] = true
	}
}
