package session

import (
	"context"

	"agentls/session/state"
)

// Resident is an Agent that is a program of its own, and keeps its own side of each conversation.
type Resident interface {
	Agent
	Commander
	// Warm readies the agent for a session's next prompt, in the background.
	Warm(config Config)
	// Restart has the next prompt start the agent anew. Turns that run go on.
	Restart(config Config)
	// Options lists the values of the agent's own settings, each with "name value" as its text.
	Options(ctx context.Context, config Config) []state.Choice
	SetOption(ctx context.Context, config Config, name, value string) error
	// Conversations lists those that the agent keeps for the folder, each with its id as the text.
	Conversations(ctx context.Context, config Config) ([]state.Choice, error)
	// Recall returns the transcript of the conversation that the seat's link names.
	Recall(ctx context.Context, config Config) ([]state.Item, error)
}

// Confinable is an Agent whose own process runs in the sandbox.
type Confinable interface {
	// Unconfined tells why it does not, or returns nil.
	Unconfined(config Config) error
}

// Roster is implemented by Providers that have more than the native agent.
type Roster interface {
	// Agents lists the others, each with its id as the choice's text.
	Agents(config Config) []state.Choice
}

// Seat is an agent's place in a session. Unlike a Turn, it lasts between prompts.
type Seat struct {
	session *Session
	agent   string
}

// ID returns the session's id.
func (s Seat) ID() string { return s.session.id }

// Context ends when the session closes.
func (s Seat) Context() context.Context { return s.session.ctx }

// Link returns the session's link to this agent.
func (s Seat) Link() Link {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	return s.link()
}

func (s Seat) link() Link {
	if s.session.link.Agent != s.agent {
		return Link{Agent: s.agent}
	}
	return s.session.link
}

// Relink changes the link and stores it. It replaces a link to another agent.
func (s Seat) Relink(change func(link *Link)) error {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	link := s.link()
	change(&link)
	s.session.link = link
	s.session.saveSoon()
	return s.session.save()
}

// ShowModel tells which model the agent has picked by itself.
func (s Seat) ShowModel(name string) {
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	s.session.describe(func(info *state.Session) {
		if info.Agent == s.agent && s.session.chosen.Model == "" && name != "" {
			info.Model = name
		}
	})
}

// Typed returns the turn's prompt as it was sent, without what the history adds to it.
// That of /fix is "", since an agent would take it for a command of its own.
func (t *Turn) Typed() string {
	if t.prompt.fix != nil {
		return ""
	}
	return t.prompt.Text
}

// resident returns the agent, if it is one that could take a prompt now.
func (g ground) resident() (Resident, bool) {
	resident, ok := g.agent.(Resident)
	return resident, ok && g.err == nil
}

func (g ground) warm() {
	if resident, ok := g.resident(); ok {
		resident.Warm(g.Config)
	}
}
