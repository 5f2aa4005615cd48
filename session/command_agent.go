package session

import (
	"context"
	"slices"
	"strings"

	"agentls/session/state"
)

// Commander is an Agent with slash commands of its own. Each takes a turn.
type Commander interface {
	// Commands lists them, or is nil while they are not known. It must be quick.
	// A text that ends with a colon stands for every command that starts so.
	Commands(config Config) []state.Choice
}

// Expander is a Commander whose commands stand for prompts.
type Expander interface {
	Commander
	// Expand returns the prompt for a command, or "" if it has done all that the command asks.
	Expand(ctx context.Context, turn *Turn, name, argument string) (string, error)
}

// expand returns the turn's prompt as the model is to see it, or nil if there is none.
func (t *Turn) expand(ctx context.Context, agent Agent) (*prompt, error) {
	expander, able := agent.(Expander)
	name, argument, isCommand := parseCommand(t.prompt.Text)
	if !able || !isCommand || t.prompt.fix != nil {
		return t.prompt, nil
	}
	text, err := expander.Expand(ctx, t, name, argument)
	if err != nil || text == "" {
		t.update(func(s *Session) {
			if s.head == 0 && s.view.Session.Title == headline(t.prompt.Text) {
				s.describe(func(info *state.Session) { info.Title = "" }) // The first real prompt names the session.
			}
		})
		return nil, err
	}
	// The person typed only the argument, so the rest attaches files as a program's text does.
	expanded := *t.prompt
	expanded.Text, expanded.DraftSeq, expanded.Attachments = text, nil, slices.Concat(t.prompt.Attachments, t.mentions(t.prompt))
	return &expanded, nil
}

// agentCommands returns the agent's slash commands that none of ours hides. It takes the lock.
func (s *Session) agentCommands(client *Client) []state.Choice {
	g := s.survey(client, Chosen{})
	commander, ok := g.agent.(Commander)
	if !ok || g.err != nil && g.Settings.Agent != NativeAgent {
		return []state.Choice{}
	}
	return slices.DeleteFunc(slices.Clone(commander.Commands(g.Config)), func(choice state.Choice) bool {
		_, ours := findCommand(choice.Text[1:])
		return ours
	})
}

// isAgentCommand tells whether a slash command goes to the agent as a prompt. It takes the lock.
func (s *Session) isAgentCommand(client *Client, name string) bool {
	if _, ours := findCommand(name); ours {
		return false
	}
	known := s.agentCommands(client)
	return known == nil || slices.ContainsFunc(known, func(choice state.Choice) bool {
		own := strings.ToLower(choice.Text[1:])
		return name == own || strings.HasSuffix(own, ":") && strings.HasPrefix(name, own)
	})
}
