package history

import (
	"cmp"
	"slices"
)

// Log is one session's history. Messages are only ever added, and each names its parent, so they form a
// tree. The head picks the branch that the model sees.
type Log struct {
	head    int64
	branch  []Message
	loaded  bool
	lastID  int64 // Of all messages, also those on other branches.
	unsaved []Message
}

// At returns the log of a stored session. Open loads its messages.
func At(head int64) Log { return Log{head: head} }

// Head returns the id of the message that ends the history, or 0.
func (l *Log) Head() int64 { return l.head }

// Messages returns the history, oldest first. The caller must not change it.
func (l *Log) Messages() []Message { return slices.Clip(l.branch) }

// Load gets the messages, unless the log has them. load returns the stored ones by id.
func (l *Log) Load(load func() ([]Message, error)) error {
	if l.loaded {
		return nil
	}
	all, err := load()
	if err != nil {
		return err
	}
	all = append(all, l.unsaved...)
	if len(all) > 0 {
		l.lastID = all[len(all)-1].ID
	}
	l.branch = Lineage(all, l.head)
	l.loaded = true
	return nil
}

// Open is Load for a new turn. However the last one ended, each of its calls has exactly one result afterwards.
func (l *Log) Open(turnID string, load func() ([]Message, error)) error {
	if err := l.Load(load); err != nil {
		return err
	}
	for _, call := range unansweredCalls(l.branch) {
		l.Add(turnID, Message{
			Role: RoleTool, CallID: call.ID, Failed: true,
			Text: "The turn was interrupted before this call returned. It may have run in part, or not at all.",
		})
	}
	return nil
}

// Add appends a message to a log that is open or empty.
func (l *Log) Add(turnID string, message Message) {
	l.lastID++
	message.ID = l.lastID
	message.Parent = l.head
	message.TurnID = turnID
	l.head = message.ID
	l.branch = append(l.branch, message)
	l.unsaved = append(l.unsaved, message)
}

// MoveHead makes the history end at another message, or with 0 empties it. The branch that it leaves stays stored.
func (l *Log) MoveHead(head int64) {
	l.head = head
	l.branch = nil
	l.loaded = l.loaded && head == 0
}

// Replace makes these messages the history, on a new branch. One that was changed must have an ID of 0.
func (l *Log) Replace(turnID string, messages []Message) {
	replaced := l.head
	same := 0
	l.head = 0
	for same < min(len(messages), len(l.branch)) && messages[same].ID == l.branch[same].ID {
		l.head = messages[same].ID
		same++
	}
	l.branch = slices.Clone(l.branch[:same])
	for _, message := range messages[same:] {
		message.Replaces = replaced
		l.Add(cmp.Or(message.TurnID, turnID), message)
	}
}

// Unsaved returns the messages that were added since Saved.
func (l *Log) Unsaved() []Message { return l.unsaved }

// Saved notes that the store has every message.
func (l *Log) Saved() { l.unsaved = nil }

// Lineage returns those of all messages that lead to head, oldest first.
func Lineage(all []Message, head int64) (branch []Message) {
	for _, message := range slices.Backward(all) {
		if message.ID == head {
			branch = append(branch, message)
			head = message.Parent
		}
	}
	slices.Reverse(branch)
	return branch
}

// unansweredCalls returns the calls of the last reply that have no result.
func unansweredCalls(branch []Message) []Call {
	answered := map[string]bool{}
	for _, message := range slices.Backward(branch) {
		if message.Role != RoleTool {
			return slices.DeleteFunc(slices.Clone(message.Calls), func(c Call) bool { return answered[c.ID] })
		}
		answered[message.CallID] = true
	}
	return nil
}

// Closed returns a history in which each call has a result, which is this text where it had none.
func Closed(messages []Message, result string) []Message {
	messages = slices.Clip(messages)
	for _, call := range unansweredCalls(messages) {
		messages = append(messages, Message{Role: RoleTool, CallID: call.ID, Text: result})
	}
	return messages
}
