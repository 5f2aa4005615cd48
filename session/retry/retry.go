// Package retry finds what /retry goes on from. It reads that from the transcript and the history, so it
// holds after a restart, an undo or a fork.
package retry

import (
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/history"
	"agentls/session/state"
	"agentls/session/stored"
)

// Command is the text of the prompt that starts a retry's turn.
const Command = "/retry"

// goOn is told to a model that had the last word, since providers want a user's message after a reply.
const goOn = "You were interrupted. Go on with the user's last request from where you stopped. " +
	"What was done stays done, so do not repeat it."

// Kept is the key of the latest turn's prompt, if no agent took it.
const Kept stored.Key[Untaken] = "untakenPrompt"

// Untaken is what the transcript lacks of a prompt.
type Untaken struct {
	ItemID string `json:"itemId"`
	// Attachments still have the bytes of pasted images.
	Attachments []state.Attachment `json:"attachments,omitzero"`
	Typed       bool               `json:"typed,omitzero"`
}

// Task is a prompt whose turn did not reach its end.
type Task struct {
	Untaken
	Text string
	// Begun tells that the history has the prompt and the work so far. Otherwise the prompt is to be recorded.
	Begun bool
	// Head is the message with which the history must end.
	Head int64
}

// Find returns the task of the latest turn, or why there is none.
func Find(past history.Past, kept Untaken) (Task, error) {
	turns := turnsOf(past.Items)
	unfinished := trace(turns)
	if unfinished < 0 {
		return Task{}, problem.InvalidParams.Errorf("there is nothing to retry; /retry goes on from a turn " +
			"that failed or was cancelled, until /clear or /edit")
	}
	turns = turns[unfinished:]
	prompt := turns[0].prompt
	task := Task{Text: prompt.Text, Head: past.Head}
	task.Untaken = Untaken{ItemID: prompt.ID, Attachments: history.Retyped(prompt).Attachments}
	if is(prompt, "/fix") { // It needs its terminal's failure, and the limits of a turn that nobody asked for.
		return Task{}, problem.InvalidParams.Errorf("the last turn was a /fix; send /fix again")
	}
	if is(prompt, "/compact") { // Half a compaction leaves nothing to go on from.
		return task, nil
	}

	belongs := func(m history.Message) bool {
		return slices.ContainsFunc(turns, func(t turn) bool { return t.prompt.TurnID == m.TurnID })
	}
	branch := history.Lineage(past.Messages, past.Head)
	first := slices.IndexFunc(branch, belongs)
	switch {
	case kept.ItemID == prompt.ID:
		task.Untaken = kept
		if first >= 0 { // The history has only its text.
			task.Head = branch[first].Parent
		}
	case first < 0 && slices.ContainsFunc(past.Messages, belongs):
		return Task{}, problem.InvalidParams.Errorf(
			"there is nothing to retry: since /clear or /edit, the model no longer sees the last prompt")
	default:
		task.Begun = first >= 0
	}
	return task, nil
}

// Note returns what a model must be told to go on from the end of a history, or "".
func Note(past []history.Message) string {
	if n := len(past); n > 0 && (past[n-1].Role == history.RoleAssistant || past[n-1].Replaces != 0) {
		return goOn
	}
	return ""
}

// FirstTurn returns the turn with whose prompt a turn works. That is the turn itself, unless it is a retry.
func FirstTurn(items []state.Item, turnID string) string {
	turns := turnsOf(items)
	i := slices.IndexFunc(turns, func(t turn) bool { return t.prompt.TurnID == turnID })
	if i < 0 {
		return turnID
	}
	trace(turns)
	return turns[turns[i].origin].prompt.TurnID
}

// turn is what the transcript tells of one.
type turn struct {
	prompt    state.Item
	retryable bool
	// origin is the index of the turn whose prompt it works on.
	origin int
}

func turnsOf(items []state.Item) (turns []turn) {
	for _, item := range items {
		last := len(turns) - 1
		switch {
		case last >= 0 && item.TurnID == turns[last].prompt.TurnID:
			// A late /redo makes one turn of a failure and its retry.
			turns[last].retryable = item.Retryable || turns[last].retryable && item.Kind != state.ItemUser
		case item.Kind == state.ItemUser && item.TurnID != "":
			turns = append(turns, turn{prompt: item})
		}
	}
	return turns
}

// trace sets each turn's origin. It returns the turn whose prompt a /retry would now work on, or -1.
// A compaction that works leaves that as it was, since people compact between an overflow and /retry.
func trace(turns []turn) (unfinished int) {
	unfinished, beforeCompaction := -1, -1
	for i := range turns {
		t := &turns[i]
		t.origin = i
		if t.prompt.Text == Command && unfinished >= 0 {
			t.origin = unfinished
		}
		compacts := is(turns[t.origin].prompt, "/compact")
		switch {
		case t.retryable:
			unfinished = t.origin
		case compacts:
			unfinished = beforeCompaction
		default:
			unfinished = -1
		}
		if !compacts {
			beforeCompaction = unfinished
		}
	}
	return unfinished
}

func is(prompt state.Item, command string) bool {
	return strings.HasPrefix(prompt.Text, "/") && strings.EqualFold(strings.Fields(prompt.Text)[0], command)
}
