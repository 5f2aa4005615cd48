package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/label"
	"agentls/session/policy"
	"agentls/session/seen"
	"agentls/session/state"
)

// maxOutput bounds, in bytes, what one call adds to the model's context.
const maxOutput = 50_000

// maxProgress bounds the line by which a subagent's call shows in its parent.
const maxProgress = 200

// Start shows a call that Mend has passed, and returns what authorizes and runs it.
// Every failure is an ordinary result.
func Start(ctx context.Context, turn *session.Turn, tools []Tool, request history.Call) func() history.Message {
	tool := Find(tools, request.Name)
	call := Call{Turn: turn, Arguments: request.Arguments, tools: tools}
	shown := state.Tool{Name: tool.Name, Kind: cmp.Or(tool.Kind, state.ToolOther)}
	if tool.Title != nil {
		shown.Title = tool.Title(call)
	}
	if parent := turn.Parent(); parent != nil {
		parent.Output(clip(strings.Join(strings.Fields(label.Of(shown)+" "+shown.Title), " "), maxProgress) + "\n")
	}
	if !tool.unlisted {
		call.ToolRun = turn.StartTool(shown)
	}
	return func() history.Message { return run(ctx, tool, call, request.ID) }
}

func run(ctx context.Context, tool Tool, call Call, callID string) history.Message {
	var result Result
	err := ctx.Err()
	if err == nil {
		result, err = tool.Run(ctx, call)
	}
	result.addNewErrors(ctx, call.Turn)
	result.spill(call.Turn)
	status := result.conclude(ctx, err)
	if tool.unlisted && (status == state.ItemFailed || errors.Is(err, policy.ErrDenied)) {
		call.ToolRun = call.Turn.StartTool(state.Tool{Name: tool.Name, Kind: state.ToolOther})
	}
	if call.ToolRun != nil {
		call.Describe(result.describe)
		call.Finish(status, result.Text)
	}
	told := paragraphs(cmp.Or(result.told, result.Text), result.Note, result.newErrors, result.Instructions,
		call.Turn.Edits.BufferNews())
	return history.Message{
		Role: history.RoleTool, CallID: callID, Failed: status != state.ItemDone,
		Images: result.Images, Seen: result.seen,
		Text: cmp.Or(told, "(no output)"),
	}
}

func (r *Result) describe(t *state.Tool) {
	t.Summary = r.summary
	t.Remark = r.remark
	t.Denied = r.denied
	t.SessionID = r.sessionID
	t.Diffs = r.diffs
	t.Errors = r.errors
	t.Locations = r.locations
	t.ExitCode = r.exitCode
}

// spill saves a text that conclude will clip, and tells the model where.
func (r *Result) spill(turn *session.Turn) {
	if len(r.Text) > maxOutput || len(r.Note) > maxOutput { // A cut could tear a secret.
		r.Text, r.Note = turn.Masks.Mask(r.Text), turn.Masks.Mask(r.Note)
	}
	if len(r.Text) > maxOutput {
		whole := turn.Shell.Spill(maxOutput)
		_, _ = whole.Write([]byte(r.Text)) // It never fails.
		r.Note = paragraphs(whole.Finish(), r.Note)
	}
}

// conclude puts an error into the result, and returns the item's status.
func (r *Result) conclude(ctx context.Context, err error) state.ItemStatus {
	status := state.ItemDone
	switch {
	case err != nil && ctx.Err() != nil:
		status = state.ItemCancelled
		r.summary = "cancelled"
		r.Note = "The turn was stopped before this call returned, and not by the user."
		if errors.Is(context.Cause(ctx), session.ErrCancelled) {
			r.Note = "The user cancelled this call."
		}
	case errors.Is(err, policy.ErrDenied):
		status = state.ItemCancelled
		r.summary = "denied"
		r.denied = true
		r.Text = paragraphs(r.Text, err.Error())
	case err != nil:
		status = state.ItemFailed
		r.Text = paragraphs(r.Text, "Error: "+err.Error())
	case r.Failed:
		status = state.ItemFailed
	}
	if len(r.Text) > maxOutput || len(r.Note) > maxOutput {
		r.seen = seen.Own(r.seen)
	}
	r.Text, r.Note = clip(r.Text, maxOutput), clip(r.Note, maxOutput)
	return status
}

// Find returns the tool of this name, or one that tells the model its mistake.
func Find(tools []Tool, name string) Tool {
	var names []string
	for _, tool := range tools {
		if tool.Name == name {
			return tool
		}
		if !tool.Hidden {
			names = append(names, tool.Name)
		}
	}
	return Tool{Name: name, Run: func(context.Context, Call) (Result, error) {
		return Result{}, fmt.Errorf("there is no tool named %q; the tools are %s", name, strings.Join(names, ", "))
	}}
}

// clip returns valid UTF-8 of about limit bytes at most, from the start and the end of text.
func clip(text string, limit int) string {
	if len(text) > limit {
		return cut.Head(text, limit/2) + leftOut(len(text)-limit) + cut.Tail(text, limit/2)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// leftOut marks a place where text is missing. Package abridged knows the mark, and keeps it out of files.
func leftOut(size int) string {
	if size == 0 {
		return ""
	}
	return fmt.Sprintf("[… %d bytes left out …]", size)
}

func paragraphs(texts ...string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	for i := range len(texts) - 1 {
		texts[i] = strings.TrimRight(texts[i], "\n")
	}
	return strings.Join(texts, "\n\n")
}
