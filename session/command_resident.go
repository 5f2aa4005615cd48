package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/history"
	"agentls/session/state"
)

// resident returns the session's agent, for a command that the native one has no use for.
func (call commandCall) resident() (Resident, Config, error) {
	g := call.survey(call.client, Chosen{})
	resident, ok := g.agent.(Resident)
	if !ok && g.Settings.Agent == NativeAgent {
		g.err = problem.InvalidParams.Errorf("this command is for agents other than %s; pick one with /agent", NativeAgent)
	}
	return resident, g.Config, g.err
}

func restartAgent(call commandCall) (outcome, error) {
	resident, config, err := call.resident()
	if err != nil {
		return outcome{}, err
	}
	call.mu.Lock()
	err = call.requireIdle("restart the agent of")
	call.mu.Unlock()
	if err != nil {
		return outcome{}, err
	}
	resident.Restart(config)
	return outcome{notice: "Stopped " + config.Settings.Agent + "; the next prompt starts it again"}, nil
}

func chooseOption(call commandCall) (outcome, error) {
	resident, config, err := call.resident()
	if err != nil {
		return outcome{}, err
	}
	name, value, _ := strings.Cut(call.argument, " ")
	return outcome{notice: "Option: " + call.argument}, resident.SetOption(call.ctx, config, name, strings.TrimSpace(value))
}

func optionChoices(ctx context.Context, call commandCall) []state.Choice {
	resident, config, err := call.resident()
	if err != nil {
		return nil
	}
	return matching(resident.Options(ctx, config), call.argument)
}

func conversationChoices(ctx context.Context, call commandCall) []state.Choice {
	resident, config, err := call.resident()
	if err != nil {
		return nil
	}
	choices, _ := resident.Conversations(ctx, config) // The command itself tells what is wrong.
	return slices.DeleteFunc(choices, func(choice state.Choice) bool {
		return !strings.Contains(strings.ToLower(choice.Label+" "+choice.Text), strings.ToLower(call.argument))
	})
}

// importConversation opens a conversation that the agent has had elsewhere as a new session.
func importConversation(call commandCall) (outcome, error) {
	resident, config, err := call.resident()
	if err != nil {
		return outcome{}, err
	}
	s, err := call.manager.Create(call.origin, Chosen{Agent: config.Settings.Agent})
	if err != nil {
		return outcome{}, err
	}
	defer s.Release()
	config.Session = Seat{session: s, agent: config.Settings.Agent}
	if err := config.Session.Relink(func(link *Link) { link.ID = call.argument }); err != nil {
		return outcome{}, err
	}
	items, err := resident.Recall(call.ctx, config)
	if err != nil {
		return outcome{}, errors.Join(err, s.Delete(call.client))
	}
	return outcome{switchTo: s.id}, s.fill(items)
}

// fill gives an empty session a past that its agent knows already. It takes the lock.
func (s *Session) fill(items []state.Item) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	turnID := newID()
	for _, item := range items {
		switch item.Kind {
		case state.ItemUser:
			turnID = newID()
			s.record(turnID, history.Message{Role: history.RoleUser, Text: item.Text})
			s.describe(func(info *state.Session) { info.Title = s.titleWith(&prompt{Prompt: Prompt{Text: item.Text}}) })
		case state.ItemAssistant:
			s.record(turnID, history.Message{Role: history.RoleAssistant, Text: item.Text})
		}
		item.ID, item.TurnID = newID(), turnID
		s.put(item)
	}
	s.link.Head = s.head
	return s.save()
}
