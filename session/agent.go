// Package session owns conversations: transcripts, drafts, approvals and the
// queue of turns. It knows nothing of JSON-RPC or of any model's API; an Agent
// answers and a Store remembers.
package session

import (
	"context"
	"strings"

	"agentls/internal/environ"
	"agentls/internal/settings"
	"agentls/session/state"
)

// NativeAgent is the id of the agent that agentls brings along.
const NativeAgent = "native"

// Config is the ground that an agent works on. It comes from the client that
// sent the prompt, never from the daemon.
type Config struct {
	Cwd string
	Env environ.Env
	// Settings have the session's own choice of agent, model and mode in force.
	// Settings.Model is the model of whichever agent that is, or "".
	// The policy's deny rules are among its own.
	Settings settings.Settings
	Policy   settings.Policy
	Seat     Seat
}

// Keys returns the providers' keys that the client's environment holds.
func (c Config) Keys() (keys []string) {
	const shortest = 8 // Shorter ones are placeholders such as "ollama", and would blot out ordinary words.
	for _, name := range c.Settings.KeyVariables() {
		if key := strings.TrimSpace(c.Env.Get(name)); len(key) >= shortest {
			keys = append(keys, key)
		}
	}
	return keys
}

// Agent answers prompts. One value serves all sessions at once.
type Agent interface {
	// Run works on a turn until the prompt is answered or ctx ends. An error fails
	// the turn, and its text is what the person reads. The session closes whatever
	// Run leaves open, and gives a result to each call that has none.
	Run(ctx context.Context, turn *Turn) error
	// Model names the model that a turn would use, or returns the state.Problem
	// that would stop it. It is called at each attach and turn, so it must be quick.
	Model(config Config) (string, error)
	// Models lists the models to pick from, each with its name as the choice's text.
	Models(ctx context.Context, config Config) []state.Choice
}

// Providers is everyone who can answer.
type Providers interface {
	Setup
	// Agent returns the agent that config names.
	Agent(config Config) (Agent, error)
}

// Setup helps someone who has no model yet.
type Setup interface {
	// SetupOptions lists what this machine offers.
	SetupOptions(ctx context.Context, config Config) []state.SetupOption
	// Choose saves an option as the user's default, with its key if it needs one.
	Choose(ctx context.Context, config Config, optionID, key string) error
}
