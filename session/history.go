package session

import (
	"slices"

	"agentls/session/history"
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
		s.record(turnID, history.Message{
			Role: history.RoleTool, CallID: call.ID, Failed: true,
			Text: "The turn was interrupted before this call returned. It may have run in part, or not at all.",
		})
	}
	return nil
}

func (s *Session) record(turnID string, messages ...history.Message) {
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
func lineage(messages []history.Message, head int64) []history.Message {
	var line []history.Message
	for _, message := range slices.Backward(messages) {
		if message.ID == head {
			line, head = append(line, message), message.Parent
		}
	}
	slices.Reverse(line)
	return line
}

// unansweredCalls returns the calls of the last reply that have no result.
func unansweredCalls(past []history.Message) []history.Call {
	answered := map[string]bool{}
	for _, message := range slices.Backward(past) {
		if message.Role != history.RoleTool {
			return slices.DeleteFunc(slices.Clone(message.Calls), func(c history.Call) bool { return answered[c.ID] })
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
