package session

import (
	"context"
	"errors"

	"agentls/session/state"
)

// chore is work on files that takes a turn's place, with no agent. So it can ask
// the person, wait for an editor and be cancelled, and prompts queue behind it.
type chore func(ctx context.Context, t *Turn) (outcome, error)

// sendChore returns the send function of a slash command that is a chore. Its outcome
// is a notice with the prompt's id, as any command's is.
func sendChore(verb string, work func(argument string) chore) func(*Session, *prompt) (state.Sent, error) {
	return func(s *Session, p *prompt) (state.Sent, error) {
		_, argument, _ := parseCommand(p.Text)
		p.chore = func(ctx context.Context, t *Turn) {
			result, err := work(argument)(ctx, t)
			t.update(func(s *Session) {
				item := state.Item{ID: p.itemID, Kind: state.ItemNotice, Text: result.notice, Notice: result.fields, Status: state.ItemDone}
				if errors.Is(err, context.Canceled) {
					item.Text, item.Status = "Nothing was changed", state.ItemCancelled
				} else if err != nil {
					item.Text, item.Status = err.Error(), state.ItemFailed
				}
				t.cancelled = false // The notice says how it ended.
				s.put(item)
				if result.retracted != "" && s.view.Draft.Text == result.retracted {
					s.setDraft(nil, state.Draft{})
				}
				if !p.Unattended {
					s.handBack(result.unsent)
				}
			})
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := s.requireIdle(verb); err != nil {
			return state.Sent{}, err
		}
		if err := s.accept(p); err != nil {
			return state.Sent{}, err
		}
		s.beginTurn(p)
		return state.Sent{ItemID: p.itemID}, nil
	}
}

// startChore runs a chore for a program, so it asks nothing and adds no notice. wait
// returns once the session has gone on from it. It takes the lock.
func (s *Session) startChore(client *Client, verb string, work chore) (wait func() error, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.requireIdle(verb); err != nil {
		return nil, err
	}
	failure := errors.New("agentls has a bug; the log has the details") // It stands if the work panics.
	p := &prompt{Prompt: Prompt{Unattended: true}, client: client, ended: make(chan struct{})}
	p.chore = func(ctx context.Context, t *Turn) { _, failure = work(ctx, t) }
	s.beginTurn(p)
	return func() error {
		<-p.ended
		return failure
	}, nil
}

// choose asks a chore's question, and returns the ids that were chosen. Dismissing it cancels the chore.
func (t *Turn) choose(ctx context.Context, title string, multiple bool, options []state.Option) ([]string, error) {
	question := &approval{Approval: state.Approval{Kind: state.ApprovalQuestion, Title: title, Multiple: multiple, Options: options}}
	if err := (&ToolRun{turn: t}).wait(ctx, question); err != nil {
		return nil, err
	}
	switch answer := question.answer; answer.OptionID {
	case state.OptionDeny:
		return nil, context.Canceled
	case "":
		return answer.OptionIDs, nil
	default:
		return append(answer.OptionIDs, answer.OptionID), nil
	}
}
