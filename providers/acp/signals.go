package acp

import (
	"cmp"
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/bug"
	"agentls/internal/base/cut"
)

// signal is what an agent tells in a notification of its own. The zero value tells nothing.
type signal struct {
	// failure ends its work, although its answer to the prompt will not say so.
	failure *failure
	// retry is why it waits to try a request again.
	retry string
	// busy tells whether its model has work left, which may outlast the prompt.
	busy *bool
	// aside is a subagent's text, which the agent is about to send as its own.
	aside string
}

// signalled is what holds of the signals so far. The exchange's lock guards it.
type signalled struct {
	// failure ends the prompt, unless the agent goes on. retrying tells that it has said that it tries again.
	failure  *failure
	retrying bool
	// busy tells that its model has work left, if the agent tells that.
	busy bool
	// aside is the next piece of text, if that is a subagent's.
	aside string
}

// watch passes the signal in a notification to the turn that runs.
func (p *process) watch(params json.RawMessage) {
	id, _ := field[sdk.SessionId](params, "sessionId")
	c := p.routes.find(id)
	if p.signalIn == nil || c == nil {
		return
	}
	if x := c.exchange(); x != nil && c.id == id {
		_ = bug.Contain("an agent's notification", func() { x.heed(p.signalIn(params)) })
	}
}

func (x *exchange) heed(s signal) {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case s.failure != nil:
		x.failure = s.failure
	case s.retry != "" && !x.retrying: // It may wait for hours.
		x.retrying = true
		x.closeStream()
		x.turn.Notice(x.process.label + " waits to try again: " + cut.FirstLine(x.process.redact(s.retry)))
	case s.aside != "":
		x.aside = s.aside
	case s.busy != nil:
		x.busy = *s.busy
		x.nudge()
	}
}

// claudeOptions ask for the messages that claudeSignal reads, and have a cancel end Claude's subagents too.
// Otherwise their end would set its model to work outside any turn.
const claudeOptions = `{"options":{"perTaskStopAffordance":false},"emitRawSDKMessages":[` +
	`{"type":"system","subtype":"session_state_changed"},` +
	`{"type":"result","subtype":"success","origin":"task-notification"}]}`

// claudeSignal follows Claude's answer to a subagent's report, which can come after its answer to the prompt.
func claudeSignal(params json.RawMessage) signal {
	message, _ := field[struct {
		State, Result string
		IsError       bool `json:"is_error"`
		Status        int  `json:"api_error_status"`
	}](params, "message")
	switch {
	case message.IsError:
		return signal{failure: &failure{text: message.Result, status: message.Status}}
	case message.State != "":
		return signal{busy: new(message.State != "idle")}
	}
	return signal{}
}

// codexSignal reads the state that Codex tells before it gives an error as its reply, and its news of a retry.
func codexSignal(params json.RawMessage) signal {
	update, _ := field[struct {
		Meta sdk.Meta `json:"_meta"`
	}](params, "update")
	told := update.Meta["codex"]
	if status, _ := field[struct{ Type string }](told, "threadStatus"); status.Type == "systemError" {
		return signal{failure: &failure{}}
	}
	fault, _ := field[struct {
		Message, AdditionalDetails string
		WillRetry                  bool
	}](told, "error")
	if fault.WillRetry {
		return signal{retry: cmp.Or(fault.AdditionalDetails, fault.Message)}
	}
	return signal{}
}

const copilotEvents = `{"events":["session.error","assistant.message_delta"]}`

// copilotSignal reads the events that Copilot sends before it gives an error, or a subagent's text, as its reply.
func copilotSignal(params json.RawMessage) signal {
	event, _ := field[string](params, "type")
	subagent, _ := field[string](params, "agentId")
	data, _ := field[struct {
		ErrorType, Message, DeltaContent string
		StatusCode                       int
	}](params, "data")
	switch {
	case subagent != "":
		return signal{aside: data.DeltaContent}
	case event == "session.error":
		return signal{failure: &failure{text: data.Message, kind: data.ErrorType, status: data.StatusCode}}
	}
	return signal{}
}
