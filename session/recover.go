package session

import (
	"context"
	"fmt"

	"agentls/session/recovery"
	"agentls/session/state"
	"agentls/session/writer"
)

func (s *Session) shelf(client *Client) recovery.Shelf {
	return recovery.Shelf{Store: s.manager.store, Files: s.manager.hub.Open(s.origin, client.Editor)}
}

func recoverChoices(_ context.Context, call commandCall) []state.Choice {
	return call.shelf(call.client).Choices(call.argument, maxChoices)
}

// sendRecover is the command /recover. A number brings a version back. Without one, a
// person picks, and a program gets the list. It takes the lock.
func sendRecover(s *Session, p *prompt) (state.Sent, error) {
	_, argument, _ := parseCommand(p.Text)
	shelf := s.shelf(p.client)
	hasScreen := !p.Unattended && (p.DraftSeq != nil || p.Force)
	switch {
	case recovery.IsNumber(argument):
		return sendChore("recover in", recoverVersion)(s, p)
	case argument == "" && hasScreen && len(shelf.Choices("", 1)) > 0:
		return s.conclude(p, outcome{pick: "/recover "})
	}
	list, err := shelf.List(argument)
	if err != nil {
		return state.Sent{}, err
	}
	return s.conclude(p, outcome{notice: list})
}

func recoverVersion(number string) chore {
	return func(ctx context.Context, t *Turn) (outcome, error) {
		s := t.session
		shelf := s.shelf(t.prompt.client)
		version, move, err := shelf.Plan(number)
		if err == nil && move.Before.Same(move.After) {
			return outcome{notice: version.Name + " is that version already"}, nil
		}
		if err == nil {
			job := writer.Job{SessionID: s.id, Files: shelf.Files, Cause: "before /recover", Commit: s.manager.writer.End}
			err = s.manager.writer.Write(ctx, job, []writer.Move{move})
		}
		if err != nil {
			return outcome{}, refusal("recover", err)
		}
		t.update(func(s *Session) {
			s.note(fmt.Sprintf("The user brought back an earlier version of %s.", t.Files.Display(move.Path)))
		})
		return outcome{notice: version.Describe(move)}, nil
	}
}
