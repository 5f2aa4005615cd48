package session

import (
	"context"

	"agentls/session/state"
)

// Agent answers prompts. One value serves all sessions at once.
type Agent interface {
	// Run works on a turn until the prompt is answered or ctx ends. An error fails
	// the turn, and its text is what the person reads. The session closes whatever
	// Run leaves open, and gives a result to each call that has none.
	Run(ctx context.Context, turn *Turn) error
	// Model names the model that a turn would use, or returns the problem.Problem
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
