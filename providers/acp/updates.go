package acp

import (
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session/state"
)

// update shows one of the agent's updates in the transcript.
func (x *exchange) update(u sdk.SessionUpdate) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if change, ok := callChange(u); ok {
		x.track(change)
		return
	}
	kind, text := chunk(u)
	switch {
	case kind == state.ItemAssistant, kind == state.ItemReasoning:
		x.write(kind, text)
	case u.Plan != nil:
		x.showPlan(u.Plan.Entries)
	case u.UsageUpdate != nil:
		usage := state.Usage{ContextTokens: u.UsageUpdate.Used, ContextWindow: u.UsageUpdate.Size}
		if cost := orZero(u.UsageUpdate.Cost); cost.Currency == "USD" {
			usage.Cost = cost.Amount
		}
		x.turn.AddUsage(usage)
	}
}

func (x *exchange) write(kind state.ItemKind, text string) {
	if kind != x.kind {
		if strings.TrimSpace(text) == "" {
			return
		}
		x.closeStream()
		x.stream = x.turn.Stream(kind)
		x.kind = kind
	}
	x.stream.Write(text)
	if kind == state.ItemAssistant {
		x.said.WriteString(text)
	}
}

// closeStream ends the text that is being written, as something else follows it.
func (x *exchange) closeStream() {
	if x.kind != "" {
		x.stream.Close()
		x.kind = ""
	}
}

func (x *exchange) showPlan(entries []sdk.PlanEntry) {
	var steps []state.PlanStep
	for _, entry := range entries {
		step := state.PlanStep{Text: entry.Content, Status: state.ItemPending}
		switch entry.Status {
		case sdk.PlanEntryStatusInProgress:
			step.Status = state.ItemRunning
		case sdk.PlanEntryStatusCompleted:
			step.Status = state.ItemDone
		}
		steps = append(steps, step)
	}
	if len(steps) > 0 && !slices.Equal(steps, x.plan) {
		x.closeStream()
		x.turn.Plan(steps)
	}
	x.plan = steps
}

// chunk returns the text that an update adds to a message, if it does.
func chunk(u sdk.SessionUpdate) (state.ItemKind, string) {
	switch {
	case u.AgentMessageChunk != nil:
		return state.ItemAssistant, blockText(u.AgentMessageChunk.Content)
	case u.AgentThoughtChunk != nil:
		return state.ItemReasoning, blockText(u.AgentThoughtChunk.Content)
	case u.UserMessageChunk != nil:
		return state.ItemUser, blockText(u.UserMessageChunk.Content)
	}
	return "", ""
}

func blockText(block sdk.ContentBlock) string {
	switch {
	case block.Text != nil:
		return block.Text.Text
	case block.ResourceLink != nil:
		return block.ResourceLink.Uri
	case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
		return block.Resource.Resource.TextResourceContents.Text
	case block.Image != nil:
		return "[an image]"
	}
	return "[content that is not text]"
}
