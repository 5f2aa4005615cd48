package session

import (
	"slices"

	"agentls/session/state"
)

// openHistory readies the model's history for a new turn. Whatever ended the last
// one, each of its calls has exactly one result afterwards.
func (s *Session) openHistory(turnID string) error {
	if s.lastID == 0 {
		messages, err := s.manager.store.Messages(s.id)
		if err != nil {
			return err
		}
		if len(messages) > 0 {
			s.history, s.lastID = lineage(messages, s.head), messages[len(messages)-1].ID
		}
	}
	for _, call := range unansweredCalls(s.history) {
		s.record(turnID, Message{
			Role: RoleTool, CallID: call.ID, Failed: true,
			Text: "The turn was interrupted before this call returned. It may have run in part, or not at all.",
		})
	}
	return nil
}

func (s *Session) record(turnID string, messages ...Message) {
	for _, message := range messages {
		s.lastID++
		message.ID, message.Parent, message.TurnID = s.lastID, s.head, turnID
		s.head = message.ID
		s.history = append(s.history, message)
		s.unsaved.messages = append(s.unsaved.messages, message)
	}
	s.saveSoon()
}

// lineage returns the messages that lead to head, oldest first.
func lineage(messages []Message, head int64) []Message {
	var line []Message
	for _, message := range slices.Backward(messages) {
		if message.ID == head {
			line, head = append(line, message), message.Parent
		}
	}
	slices.Reverse(line)
	return line
}

// unansweredCalls returns the calls of the last reply that have no result.
func unansweredCalls(history []Message) []Call {
	answered := map[string]bool{}
	for _, message := range slices.Backward(history) {
		if message.Role != RoleTool {
			return slices.DeleteFunc(slices.Clone(message.Calls), func(c Call) bool { return answered[c.ID] })
		}
		answered[message.CallID] = true
	}
	return nil
}

// latestReply returns the id of the item that shows the newest reply of a turn, or "".
func (s *Session) latestReply(turnID string) string {
	for _, item := range slices.Backward(s.view.Items) {
		if item.Kind == state.ItemAssistant && item.TurnID == turnID {
			return item.ID
		}
	}
	return ""
}
