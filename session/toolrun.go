package session

import (
	"context"
	"slices"

	"agentls/session/bound"
	"agentls/session/label"
	"agentls/session/state"
)

// ToolRun is one tool call in the transcript.
type ToolRun struct {
	turn   *Turn
	itemID string
}

// StartTool shows a call as running.
func (t *Turn) StartTool(tool state.Tool) *ToolRun {
	run := &ToolRun{turn: t}
	item := state.Item{Kind: state.ItemTool, Status: state.ItemRunning, TurnID: t.ID, Tool: run.masked(tool)}
	t.work.update(func(l *locked) { run.itemID = l.add(item) })
	return run
}

// Describe changes what is shown of the call.
func (r *ToolRun) Describe(change func(tool *state.Tool)) {
	r.revise(func(item *state.Item) {
		tool := *item.Tool
		change(&tool)
		item.Tool = r.masked(tool)
	})
}

// Output adds to the call's live output, of which only the end is kept.
func (r *ToolRun) Output(text string) {
	text = r.turn.Masks.Memory.Last().Mask(text)
	r.turn.work.update(func(l *locked) { l.append(r.itemID, text) })
}

// Finish closes the call. Its output replaces the live one.
func (r *ToolRun) Finish(status state.ItemStatus, output string) {
	output = bound.Clip(r.turn.Masks.Mask(output), bound.Output)
	r.revise(func(item *state.Item) { item.Status, item.Text = status, output })
}

// Remove takes an item that only showed a wait out of the transcript.
func (r *ToolRun) Remove() {
	r.turn.work.update(func(l *locked) { l.remove(r.itemID) })
}

// OfferToSave lets the person save the buffers that hold the agent's edits, so that
// a command runs on them. It returns a note for the model about those that stay unsaved.
func (r *ToolRun) OfferToSave(ctx context.Context) (note string, err error) {
	return r.turn.Edits.OfferToSave(ctx, r.confirm)
}

func (r *ToolRun) revise(change func(item *state.Item)) {
	r.turn.work.update(func(l *locked) { l.revise(r.itemID, change) })
}

// masked returns a call as it is stored. A diff's unchanged lines may hold secrets.
func (r *ToolRun) masked(tool state.Tool) *state.Tool {
	masker := r.turn.Masks.Memory.Last()
	tool.Label, tool.Diffs = label.Of(tool), slices.Clone(tool.Diffs)
	for i := range tool.Diffs {
		tool.Diffs[i].Patch = masker.Mask(tool.Diffs[i].Patch)
	}
	return new(bound.Tool(tool))
}
