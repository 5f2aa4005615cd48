package session

import (
	"context"

	"agentls/internal/base/found"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
	"agentls/session/terminals"
)

// Providers is everyone who can answer.
type Providers interface {
	// Agent returns the agent that the config names.
	Agent(config config.Config) (Agent, error)
	// HostedAgents lists all but the native agent, each with its id as the choice's text.
	HostedAgents(config config.Config) []state.Choice
	// Found tells what becomes of each file that the person keeps for the native agent, beside the settings.
	Found(config config.Config) []found.File
	// Delegate tells how to start the own program of the agent that delegate.agent names.
	Delegate(config config.Config) (terminals.Program, error)
	// SetupOptions lists what this machine offers to someone who has no model yet.
	SetupOptions(ctx context.Context, config config.Config) []state.SetupOption
	// Choose saves one of those as the user's default, with its key, and tells where that is kept.
	Choose(ctx context.Context, config config.Config, choice state.SetupChoice) (told string, _ error)
}

// Agent answers prompts. One value serves all sessions at once.
type Agent interface {
	// Run works on a turn until the prompt is answered or ctx ends. An error fails
	// the turn, and its text is what the person reads. The session closes whatever
	// Run leaves open, and gives a result to each call that has none.
	Run(ctx context.Context, turn *Turn) error
	// Model names the model that a turn would use, or returns the problem
	// that would stop it. It is called at each attach and turn, so it must be quick.
	Model(config config.Config) (string, error)
	// Models lists the models to pick from, each with its name as the choice's text.
	Models(ctx context.Context, config config.Config) []state.Choice
}

// Commander is an Agent with slash commands of its own. Each takes a turn.
type Commander interface {
	// Commands lists them, or is nil while they are not known. It must be quick.
	// A text that ends with a colon stands for every command that starts so.
	Commands(config config.Config) []state.Choice
}

// Expander is a Commander whose commands stand for prompts.
type Expander interface {
	Commander
	// Expand returns the prompt for a command, or none if it has done all that the command asks.
	// The name may have OwnPrefix before it.
	Expand(ctx context.Context, turn *Turn, name, argument string) (Expansion, error)
}

// OwnPrefix comes before the name of an Expander's command, if a built-in one has that name.
// It also comes before a hosted agent's /review.
const OwnPrefix = "my:"

// Expansion is the prompt that a command stands for.
type Expansion struct {
	Text string
	// Written is the part of it that people wrote. A file that only a program's output names is not attached.
	Written string
	// Own is the text without any argument, if the person keeps it in OwnDir. It may attach the other files there.
	Own, OwnDir string
}

// Briefer is an Agent that tells its model something along with a prompt.
type Briefer interface {
	// Brief returns a note for the prompt that is about to be recorded, or "".
	Brief(ctx context.Context, turn *Turn) string
}

// Guide is an Agent that has instructions for certain files.
type Guide interface {
	// Guide returns a note for a prompt that has these files attached, or "".
	Guide(turn *Turn, paths []string) string
}

// CostChecker is an Agent that refuses a turn with a cost limit if it cannot count what that costs.
type CostChecker interface {
	// CheckCost returns that refusal, or nil. It must be quick.
	CheckCost(config config.Config) error
}

// Compactor is an Agent that can shorten the history when the person asks. Any
// other agent gets "/compact" as a prompt, since it keeps a history of its own.
type Compactor interface {
	// Compact is a whole turn, whose prompt is not in the history. focus tells
	// what matters most, and may be empty.
	Compact(ctx context.Context, turn *Turn, focus string) error
}

// Continuer is an Agent that can answer on the side.
type Continuer interface {
	// Continue answers a history as the turn would, but runs no tools and records nothing.
	// It calls show with the answer so far, and returns what it has cost, also with an error.
	Continue(ctx context.Context, turn *Turn, messages []history.Message, show func(text string)) (state.Usage, error)
}

// HostedAgent is an Agent that is a program of its own, and keeps its own side of each conversation.
type HostedAgent interface {
	Agent
	Commander
	// Unconfined tells why its process does not run in the sandbox, or returns nil.
	Unconfined(config config.Config) error
	// Warm readies the agent for a session's next prompt, in the background.
	Warm(config config.Config)
	// Restart has the next prompt start the agent anew. Turns that run go on.
	Restart(config config.Config)
	// Options lists the values of the agent's own settings, each with "name value" as its text.
	Options(ctx context.Context, config config.Config) []state.Choice
	SetOption(ctx context.Context, config config.Config, name, value string) error
	// Conversations lists those that the agent keeps for the folder, each with its id as the text.
	Conversations(ctx context.Context, config config.Config) ([]state.Choice, error)
	// Recall returns the transcript of the conversation that the session's link names.
	Recall(ctx context.Context, config config.Config) ([]state.Item, error)
}
