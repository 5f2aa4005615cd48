package acp

import (
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session"
	"agentls/session/state"
)

// writing is the text that an agent has written. The exchange's lock guards it.
type writing struct {
	stream      *session.Stream
	kind        state.ItemKind // Of stream.
	message     sdk.MessageId  // Of stream, if the agent tells it.
	said        []byte         // For the history, from which another agent may go on.
	streamStart int            // In said.
	answer      string         // A subagent's latest reply.
}

// update shows one of the agent's updates in the transcript.
func (x *exchange) update(u sdk.SessionUpdate) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.begun {
		x.begun = true
		x.nudge()
	}
	if change, ok := callChange(u); ok {
		x.track(change)
		if status, _ := change.Status.Value(); ended(status) && x.step == change.ToolCallId {
			x.setStep("")
		}
		return
	}
	switch piece := pieceOf(u); {
	case x.takeFailureText(piece):
	case piece.text != "" && piece.text == x.aside: // The subagent's call shows its report.
		x.aside = ""
	case piece.kind == state.ItemAssistant, piece.kind == state.ItemReasoning:
		x.write(piece)
	case u.SubagentUpdate != nil:
		x.root().followSubagent(u.SubagentUpdate)
	case u.SessionMessage != nil:
		x.followMessage(u.SessionMessage)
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

func (x *exchange) write(p piece) {
	if p.kind != x.kind || p.message != x.message {
		if strings.TrimSpace(p.text) == "" {
			return
		}
		x.closeStream()
		x.setStep("")
		// What is left of a message that steering broke into is no answer to that.
		x.unanswered = x.unanswered && p.message == x.message && p.message != ""
		x.stream = x.turn.Stream(p.kind)
		x.kind, x.message = p.kind, p.message
		if len(x.said) > 0 && x.said[len(x.said)-1] != '\n' {
			x.said = append(x.said, '\n')
		}
		x.streamStart = len(x.said)
	}
	x.goesOn()
	x.stream.Write(p.text)
	if p.kind == state.ItemAssistant {
		x.said = append(x.said, p.text...)
	}
}

// closeStream ends the text that is being written, as something else follows it.
func (x *exchange) closeStream() {
	if x.kind == state.ItemAssistant && x.parent != nil {
		x.answer = string(x.said[x.streamStart:])
	}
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

// piece is the text that an update adds to a message.
type piece struct {
	kind    state.ItemKind
	text    string
	message sdk.MessageId
}

// pieceOf returns the zero value for an update of any other kind.
func pieceOf(u sdk.SessionUpdate) piece {
	switch {
	case u.AgentMessageChunk != nil:
		return piece{state.ItemAssistant, blockText(u.AgentMessageChunk.Content), orZero(u.AgentMessageChunk.MessageId)}
	case u.AgentThoughtChunk != nil:
		return piece{state.ItemReasoning, blockText(u.AgentThoughtChunk.Content), orZero(u.AgentThoughtChunk.MessageId)}
	case u.UserMessageChunk != nil:
		return piece{state.ItemUser, blockText(u.UserMessageChunk.Content), orZero(u.UserMessageChunk.MessageId)}
	}
	return piece{}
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
