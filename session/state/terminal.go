package state

import "slices"

// Failure is the latest command that failed in one of a session's terminals.
type Failure struct {
	TerminalID string `json:"terminalId"`
	Command    string `json:"command"`
	ExitCode   int    `json:"exitCode"`
	// Findings are the places in existing files that its output names.
	Findings []Finding `json:"findings,omitzero"`
}

// Finding is a "file:line" message in a command's output.
type Finding struct {
	// Path is absolute.
	Path string `json:"path"`
	// Line and Column count from 1.
	Line    int    `json:"line"`
	Column  int    `json:"column,omitzero"`
	Message string `json:"message"`
}

// Terminal describes a terminal to a script.
type Terminal struct {
	// ID is the server's name for it, which unlike a terminalId is unique.
	ID        string `json:"id"`
	SessionID string `json:"sessionId,omitzero"`
	Shell     string `json:"shell"`
	Cwd       string `json:"cwd"`
	// Busy tells that a program runs in it.
	Busy bool `json:"busy"`
	// Current marks the one that is meant when none is named.
	Current bool `json:"current,omitzero"`
}

// TerminalEvent is something that happened in a terminal.
type TerminalEvent struct {
	// Seq counts up within the terminal, from 1.
	Seq      int64             `json:"seq"`
	Type     TerminalEventType `json:"type"`
	Command  string            `json:"command,omitzero"`
	Cwd      string            `json:"cwd,omitzero"`
	ExitCode *int              `json:"exitCode,omitzero"`
	Output   string            `json:"output,omitzero"`
	// OutputMissed tells that the command may have printed more than Output, also if that is empty.
	OutputMissed bool `json:"outputMissed,omitzero"`
}

// TerminalEventType tells what happened.
type TerminalEventType string

// The types of event.
const (
	CommandStarted  TerminalEventType = "commandStarted"
	CommandFinished TerminalEventType = "commandFinished"
	TerminalClosed  TerminalEventType = "closed"
)

// Typing is what a host types into a terminal: clear, then text, then Enter if run is set.
type Typing struct {
	// Clear holds the keys that empty the shell's line.
	Clear string `json:"clear,omitzero"`
	// Text is one line without control characters.
	Text string `json:"text"`
	Run  bool   `json:"run"`
}

// Place tells where a new terminal goes.
type Place struct {
	Placement Placement `json:"placement,omitzero"`
	// Direction is the side of a split.
	Direction Direction `json:"direction,omitzero"`
	Cwd       string    `json:"cwd,omitzero"`
}

// Placement tells whether a new terminal shares the screen.
type Placement string

// The placements.
const (
	NewTab   Placement = "new_tab"
	NewSplit Placement = "new_split"
)

// Direction is a side of a terminal.
type Direction string

// The directions.
const (
	DirectionRight Direction = "right"
	DirectionLeft  Direction = "left"
	DirectionUp    Direction = "up"
	DirectionDown  Direction = "down"
)

// Opening is a terminal for a host to open. Its placement, direction and cwd are always set.
type Opening struct {
	// TerminalID is the id to register it under, and SessionID its session.
	TerminalID string `json:"terminalId"`
	SessionID  string `json:"sessionId,omitzero"`
	// Near is the terminal to split, if the host has one.
	Near string `json:"near,omitzero"`
	Place
	Title string `json:"title"`
	// Argv is a program to start, with no shell between, in place of the user's shell.
	Argv []string `json:"argv,omitzero"`
	// Env holds NAME=value entries to add.
	Env []string `json:"env,omitzero"`
	// Text is one line to type into the new shell, followed by Enter.
	Text string `json:"text,omitzero"`
}

// Report is what an agent's own program says of itself, through a hook.
type Report struct {
	// ID is the delegate's id, or else the program's own id for its session.
	ID    string `json:"id"`
	Agent string `json:"agent"`
	Cwd   string `json:"cwd"`
	// Title counts only while the entry has none.
	Title  string        `json:"title,omitzero"`
	Status SessionStatus `json:"status"`
}

// DelegateVariable holds, in a delegate's environment, the id under which its hooks report, or it makes its session.
const DelegateVariable = "AGENTLS_DELEGATE_ID"

// ExitInterrupted is a shell's exit code after Ctrl+C, which is no failure.
const ExitInterrupted = 130

// CutShort reports whether an exit code is the person's own doing, and so neither a failure nor a success.
func CutShort(exitCode int) bool {
	const pagerQuit, suspendedOnLinux, suspendedOnBSD = 141, 148, 146 // SIGPIPE and SIGTSTP.
	return slices.Contains([]int{ExitInterrupted, pagerQuit, suspendedOnLinux, suspendedOnBSD}, exitCode)
}
