package native

import (
	"slices"

	"agentls/internal/base/cut"
	"agentls/session/history"
	"agentls/session/seen"
)

// recentStart returns where the end of the history starts that fits in keep tokens. It
// parts no call from its result, and holds the last prompt or step whatever its size.
func recentStart(past []history.Message, keep int64) int {
	start := len(past)
	for i := range slices.Backward(past) {
		if keep -= size(past[i : i+1]); keep < 0 && start < len(past) {
			break
		}
		if m := &past[i]; m.Role != history.RoleTool && !isModeNote(m) {
			start = i
		}
	}
	return start
}

// dropOutput returns messages without the tool output that is worth dropping.
func dropOutput(messages []history.Message) []history.Message {
	lean := slices.Clone(messages)
	for i := range lean {
		if m := &lean[i]; m.Role == history.RoleTool && (len(m.Text) > 4*len(droppedOutput) || len(m.Images) > 0) {
			m.ID, m.Text, m.Images, m.Seen = 0, droppedOutput, nil, seen.Own(m.Seen)
		}
	}
	return lean
}

// shortenOutput returns messages whose tool output shares about limit tokens, if they take more.
func shortenOutput(messages []history.Message, limit int64) []history.Message {
	if size(messages) <= limit {
		return messages
	}
	short, share := slices.Clone(messages), max(int(limit)*bytesPerToken/len(messages), 400)
	for i := range short {
		if m := &short[i]; m.Role == history.RoleTool && len(m.Text) > share {
			m.ID, m.Text, m.Seen = 0, excerpt(m.Text, share), seen.Own(m.Seen)
		}
	}
	return short
}

// excerpt returns about limit bytes from the start and the end of a text.
func excerpt(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return cut.Head(text, limit/2) + "\n[… left out to make room …]\n" + cut.Tail(text, limit/2)
}

// size estimates the tokens of messages.
func size(messages []history.Message) (tokens int64) {
	for i := range messages {
		m := &messages[i]
		bytes := len(m.Text)
		for _, call := range m.Calls {
			bytes += len(call.Name) + len(call.Arguments)
		}
		tokens += int64(4 + bytes/bytesPerToken + len(m.Images)*imageTokens)
	}
	return tokens
}

func lastIndex(history []history.Message, match func(*history.Message) bool) int {
	for i := range slices.Backward(history) {
		if match(&history[i]) {
			return i
		}
	}
	return -1
}
