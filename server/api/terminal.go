package api

import "agentls/session/state"

// The methods between the server and a client that hosts terminals.
const (
	// TerminalRegister announces a terminal. Registering it again binds it to another session.
	TerminalRegister Request[RegisterParams, Null] = "terminal/register"
	// TerminalCommandStarted tells that a terminal is busy until the command finishes.
	TerminalCommandStarted Notification[CommandStartedParams] = "terminal/commandStarted"
	// TerminalCommandFinished reports a command, and sets or clears the session's failure.
	TerminalCommandFinished Notification[CommandFinishedParams] = "terminal/commandFinished"
	// TerminalFocused makes a terminal the one that the next prompt is about.
	TerminalFocused Notification[TerminalParams] = "terminal/focused"
	// TerminalClosed tells that a terminal is gone.
	TerminalClosed Notification[TerminalParams] = "terminal/closed"

	// TerminalSend asks the host to type into a terminal.
	TerminalSend ServerRequest[TypeParams, Null] = "terminal/send"
	// TerminalOpen asks the host for a new terminal.
	TerminalOpen ServerRequest[state.Opening, PlacedResult] = "terminal/open"
	// TerminalRead asks for a terminal's last 200 lines or so.
	TerminalRead ServerRequest[TerminalParams, ScreenResult] = "terminal/read"
	// TerminalFocus asks the host to show a terminal and give it the keyboard.
	TerminalFocus ServerRequest[TerminalParams, Null] = "terminal/focus"
	// TerminalClose asks the host to close a terminal.
	TerminalClose ServerRequest[TerminalParams, Null] = "terminal/close"
	// TerminalBind asks `agentls shell` to follow its pane to another session.
	TerminalBind ServerRequest[BindParams, Null] = "terminal/bind"
)

// The methods with which a script reaches any client's terminals, under the confirm settings.
const (
	// TermList lists the terminals.
	TermList Request[Aim, TermListResult] = "term/list"
	// TermRead returns the end of a terminal's text, with secrets masked.
	TermRead Request[Aim, ScreenResult] = "term/read"
	// TermSend types a command.
	TermSend Request[TermSendParams, TermSendResult] = "term/send"
	// TermOpen opens a terminal in the same window.
	TermOpen Request[TermOpenParams, TermOpenResult] = "term/open"
	// TermDelegate hands a prompt to the delegate agent, in a new terminal.
	TermDelegate Request[TermOpenParams, TermOpenResult] = "term/delegate"
	// TermFocus shows a terminal.
	TermFocus Request[Aim, Null] = "term/focus"
	// TermClose closes a terminal.
	TermClose Request[Aim, Null] = "term/close"
	// TermEvents returns a terminal's events, once there are any.
	TermEvents Request[TermEventsParams, TermEventsResult] = "term/events"
	// TermBind makes a terminal the active one of a session. The pane of `agentls shell` calls it.
	TermBind Request[TermBindParams, Null] = "term/bind"
	// AgentReport puts the status of an agent's own program into the session list.
	AgentReport Request[state.Report, Null] = "agent/report"
)

// TerminalParams names one of the host's terminals.
type TerminalParams struct {
	TerminalID string `json:"terminalId"`
}

// RegisterParams are the params of terminal/register.
type RegisterParams struct {
	// TerminalID is unique within the connection.
	TerminalID string `json:"terminalId"`
	SessionID  string `json:"sessionId,omitzero"`
	// Shell is the program's name or path.
	Shell string `json:"shell"`
	Cwd   string `json:"cwd"`
	// Pid is the terminal's first process, by which `agentls term` knows where it runs.
	Pid int `json:"pid,omitzero"`
	// Busy tells that a program runs in it already.
	Busy bool `json:"busy,omitzero"`
	// Silent tells that the host learns nothing of its commands, so none is waited for.
	Silent bool `json:"silent,omitzero"`
}

// CommandStartedParams are the params of terminal/commandStarted.
type CommandStartedParams struct {
	TerminalID string `json:"terminalId"`
	Command    string `json:"command,omitzero"`
}

// CommandFinishedParams are the params of terminal/commandFinished.
type CommandFinishedParams struct {
	TerminalID string `json:"terminalId"`
	Command    string `json:"command"`
	ExitCode   int    `json:"exitCode"`
	// Output may hold escape sequences.
	Output string `json:"output,omitzero"`
	// OutputMissed tells that the host may have missed some or all of the output.
	OutputMissed bool `json:"outputMissed,omitzero"`
	// Cwd is the shell's folder after the command.
	Cwd string `json:"cwd,omitzero"`
}

// TypeParams are the params of terminal/send.
type TypeParams struct {
	TerminalID string `json:"terminalId"`
	state.Typing
}

// BindParams are the params of terminal/bind.
type BindParams struct {
	TerminalID string `json:"terminalId"`
	SessionID  string `json:"sessionId"`
}

// TermBindParams are the params of term/bind.
type TermBindParams struct {
	Aim
	SessionID string `json:"sessionId"`
}

// ScreenResult is the end of a terminal's text.
type ScreenResult struct {
	Text string `json:"text"`
}

// PlacedResult is the result of terminal/open. A host with nothing to say may answer null.
type PlacedResult struct {
	// Note tells whoever asked, in a sentence, how the terminal's place may differ from the one asked for.
	Note string `json:"note,omitzero"`
}

// Aim names a terminal for a script.
type Aim struct {
	// ID is one from term/list.
	ID string `json:"id,omitzero"`
	// Pid is the first process of the terminal that the script runs in, which is meant when there is no ID.
	Pid int `json:"pid,omitzero"`
}

// TermListResult is the result of term/list.
type TermListResult struct {
	Terminals []state.Terminal `json:"terminals"`
}

// TermSendParams are the params of term/send.
type TermSendParams struct {
	Aim
	Text string `json:"text"`
	// Run presses Enter.
	Run bool `json:"run,omitzero"`
}

// TermSendResult is the result of term/send.
type TermSendResult struct {
	// Ran tells that Enter was pressed: the person may have chosen to insert instead.
	Ran bool `json:"ran"`
	// Deferred tells that the terminal is the script's own, so the rest happens at its next prompt.
	Deferred bool `json:"deferred,omitzero"`
	// After is the seq of the last event before the typing.
	After int64 `json:"after"`
}

// TermOpenParams are the params of term/open and term/delegate.
type TermOpenParams struct {
	Aim
	state.Place
	// Text is the command to run, or the delegate's prompt.
	Text string `json:"text,omitzero"`
}

// TermOpenResult is the result of term/open and term/delegate.
type TermOpenResult struct {
	// ID names the new terminal, once its host has registered it.
	ID string `json:"id"`
	// Note is the host's, where it could not place the terminal as asked.
	Note string `json:"note,omitzero"`
}

// TermEventsParams are the params of term/events.
type TermEventsParams struct {
	Aim
	// After is the seq of the last event seen. Without it the answer comes at once, with the latest event alone.
	After *int64 `json:"after,omitzero"`
}

// TermEventsResult is the result of term/events.
type TermEventsResult struct {
	Terminal state.Terminal        `json:"terminal"`
	Events   []state.TerminalEvent `json:"events"`
}

// Target returns the Aim, also of params that embed it.
func (a Aim) Target() Aim { return a }
