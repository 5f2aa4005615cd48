package config

import (
	"context"

	"agentls/session/boundary"
)

// Session is what a hosted agent has of a session, also between turns.
type Session interface {
	ID() string
	// Context ends when the session closes.
	Context() context.Context
	// Link returns the session's link to this agent.
	Link() Link
	// Relink changes the link and stores it. It replaces a link to another agent.
	Relink(change func(link *Link)) error
	// ShowModel tells which model the agent has picked by itself.
	ShowModel(name string)
	// Serves reports whether a server in the session's sandbox is forwarded to the person.
	Serves() bool
	// HasLanguageServers reports whether an editor or the daemon may have one for the session's folder.
	HasLanguageServers(config Config) bool
	// Confine returns the sandbox for the agent's process in the config's mode, or why there is none.
	Confine(config Config, agent boundary.Agent) (boundary.Confinement, error)
}

// Link ties a session to a conversation that a hosted agent keeps.
type Link struct {
	Agent string `json:"agent"`
	// ID is the agent's name for the conversation, or "" before the first prompt.
	ID string `json:"id,omitzero"`
	// Head is the last message of the history that the agent knows.
	Head int64 `json:"head,omitzero"`
	// Sent is the last message that it may know, if it was interrupted before it confirmed those after Head.
	Sent int64 `json:"sent,omitzero"`
	// Options are the agent's own settings that the person chose. The map is never changed in place.
	Options map[string]string `json:"options,omitzero"`
}
