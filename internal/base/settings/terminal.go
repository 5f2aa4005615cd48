package settings

// The values of a Confirm setting.
const (
	ConfirmAuto   = "auto"
	ConfirmPrompt = "prompt"
	ConfirmDeny   = "deny"
)

// Autofix tells what follows a command that fails in a person's terminal.
type Autofix struct {
	Detect  bool `mapstructure:"detect"`
	Suggest bool `mapstructure:"suggest"`
}

// Confirm governs what agents and scripts do in a person's terminals.
type Confirm struct {
	Read   string `mapstructure:"read" oneof:"auto prompt deny"`
	Create string `mapstructure:"create" oneof:"auto prompt deny"`
	Input  string `mapstructure:"input" oneof:"auto prompt deny"`
}

// Delegate is the agent that gets a "?task".
type Delegate struct {
	Agent string `mapstructure:"agent" check:"agent"`
	Model string `mapstructure:"model"`
	// Command replaces the agent's program and flags. The prompt is added as one argument.
	Command []string `mapstructure:"command"`
}

// Pane is the agent's pane in `agentls shell`.
type Pane struct {
	// Side is where it goes in tmux.
	Side string `mapstructure:"side" oneof:"right left up down"`
}
