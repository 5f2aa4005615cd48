package tools

import (
	"errors"
	"fmt"
	"slices"

	"agentls/session"
	"agentls/session/abridged"
	"agentls/session/seen"
	"agentls/session/workspace"
)

// checkSeen refuses to replace a file that holds text which the model does not know.
func (c Call) checkSeen(edit workspace.Edit) error {
	switch verdict, line := seen.Judge(known(c.Turn.History()), edit.Path, edit.Before); verdict {
	case seen.Whole:
		return nil
	case seen.Part:
		return fmt.Errorf("you have seen only part of it; read what you lack, from line %d, or use edit", line)
	case seen.Outdated:
		return errors.New("it has changed since you saw it; read it first and keep those changes, or use edit")
	default:
		return errors.New("it holds text that you have not seen; read it first, or use edit")
	}
}

// known returns what the model had seen when it wrote its latest reply, and what that reply itself has written so far.
func known(history []session.Message) (records []seen.Record) {
	reply := len(history)
	for i, message := range slices.Backward(history) {
		if message.Role == session.RoleAssistant {
			reply = i
			break
		}
	}
	for _, message := range history[:reply] {
		records = append(records, message.Seen...)
	}
	for _, message := range history[reply:] {
		records = append(records, seen.Own(message.Seen)...)
	}
	return records
}

// checkText refuses new text that would damage the file.
func checkText(edit workspace.Edit, verbatim bool) error {
	if !verbatim {
		if err := abridged.Check(edit); err != nil {
			return fmt.Errorf("%w. If the file is meant to hold exactly that, set verbatim", err)
		}
	}
	return edit.CheckEncoding()
}
