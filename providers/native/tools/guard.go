package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agentls/session/abridged"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/seen"
	"agentls/session/workspace"
)

// checkSeen refuses to replace a file that holds text which the model does not know.
func (c Call) checkSeen(edit workspace.Edit, masker secret.Masker) error {
	verdict, line := seen.Judge(known(c.Turn.History()), edit.Path, edit.Before)
	if verdict != seen.Whole && masker.Mask(string(edit.Before)) != string(edit.Before) {
		return errors.New("it holds secrets that are masked for you, and a write would lose them; use edit")
	}
	switch verdict {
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

// askIfSecret authorizes reading a secret file before an edit, which would reveal its text. An earlier read counts.
func (c Call) askIfSecret(ctx context.Context, name string) (err error) {
	path := c.resolve(name)
	isRead := func(record seen.Record) bool { return record.Path == path }
	isSecret := c.Turn.Rules().Secrecy(c.expandHome(name)) != policy.Public
	if isSecret && !slices.ContainsFunc(known(c.Turn.History()), isRead) {
		_, err = c.Authorize(ctx, c.request(policy.Read, name))
	}
	return err
}

// known returns what the model had seen when it wrote its latest reply, and what that reply itself has written so far.
func known(past []history.Message) (records []seen.Record) {
	reply := len(past)
	for i, message := range slices.Backward(past) {
		if message.Role == history.RoleAssistant {
			reply = i
			break
		}
	}
	for _, message := range past[:reply] {
		records = append(records, message.Seen...)
	}
	for _, message := range past[reply:] {
		records = append(records, seen.Own(message.Seen)...)
	}
	return records
}

// checkText refuses new text that would damage the file.
func (c Call) checkText(edit workspace.Edit, verbatim bool) error {
	if err := c.Turn.Masks.Check(string(edit.Before), string(edit.After)); err != nil {
		return err
	}
	if !verbatim {
		if err := abridged.Check(edit); err != nil {
			return fmt.Errorf("%w. If the file is meant to hold exactly that, set verbatim", err)
		}
	}
	return edit.CheckEncoding()
}
