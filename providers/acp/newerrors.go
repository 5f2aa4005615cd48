package acp

import (
	"context"

	"agentls/session/state"
	"agentls/session/workspace"
)

// prepareForEdit has the language server of a file that the agent has read start while its model thinks.
func (x *exchange) prepareForEdit(path string) {
	if turn := x.root().turn; turn.Mode() != state.ModePlan {
		turn.Errors.Warm(path)
	}
}

// beforeEdits notes the errors from before edits that the agent is now allowed to make.
func (x *exchange) beforeEdits(ctx context.Context, edits []workspace.Edit) {
	if len(edits) > 0 {
		checker := x.root().turn.Errors
		checker.Made(checker.Before(ctx, edits), edits)
	}
}

// remarkErrors tells the agent, once it has answered, of the errors that its edits have left. ACP has no field for
// them in an edit's result, and steering would break into a change that is only half made.
func (x *exchange) remarkErrors() {
	note := x.turn.Errors.Parting(x.ctx, x.turn.Notice)
	if note != "" {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.remark(note)
	}
}
