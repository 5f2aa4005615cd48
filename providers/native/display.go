package native

import (
	"strings"

	"agentls/providers/model"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/state"
)

// display shows one reply in the transcript as it arrives.
type display struct {
	turn              *session.Turn
	reasoning, answer *session.Stream
	// text is the answer so far, without the blank lines that some models start with.
	text strings.Builder
	// startup is the item of a local server that is starting. It ends when the reply begins.
	startup *session.ToolRun
	// silence is the item that names a silent server. It is removed when the server speaks.
	silence *session.ToolRun
}

func newDisplay(turn *session.Turn) *display {
	return &display{turn: turn, reasoning: turn.Stream(state.ItemReasoning), answer: turn.Stream(state.ItemAssistant)}
}

func (d *display) add(delta model.Delta) {
	d.showStartup(delta.Startup)
	d.silence = showSilence(d.turn, d.silence, delta.Silence)
	if delta.Notice != "" {
		d.turn.Notice(delta.Notice)
	}
	if delta.Standing != "" {
		d.turn.NoticeOnce(delta.Standing, delta.Standing)
	}
	if delta.Reasoning != "" {
		d.reasoning.Write(delta.Reasoning)
	}
	if d.text.Len() == 0 {
		delta.Text = strings.TrimLeft(delta.Text, "\r\n")
		if delta.Text != "" {
			d.reasoning.Close()
		}
	}
	d.text.WriteString(delta.Text)
	d.answer.Write(delta.Text)
}

// showStartup adds a line to the local server's item. An empty line closes the item.
func (d *display) showStartup(line string) {
	switch {
	case line != "":
		if d.startup == nil {
			tool := state.Tool{Name: "llama-server", Kind: state.ToolOther, Title: d.turn.Info.Model}
			d.startup = d.turn.StartTool(tool)
		}
		d.startup.Output(line + "\n")
	case d.startup != nil:
		d.startup.Finish(state.ItemDone, "")
		d.startup = nil
	}
}

// showSilence makes, changes or, for an empty line, removes the item that names a silent server.
func showSilence(turn *session.Turn, item *session.ToolRun, line string) *session.ToolRun {
	switch {
	case line != "" && item == nil:
		return turn.StartTool(state.Tool{Name: "waiting:", Kind: state.ToolWait, Title: line})
	case line != "":
		item.Describe(func(tool *state.Tool) { tool.Title = line })
		return item
	case item != nil:
		item.Remove()
	}
	return nil
}

// retract takes back a reply that will be asked for again.
func (d *display) retract(notice string) {
	d.discard()
	d.turn.Notice(notice)
}

func (d *display) discard() {
	d.showStartup("")
	d.reasoning.Discard()
	d.answer.Discard()
	d.text.Reset()
}

func (d *display) finish() {
	d.showStartup("")
	d.reasoning.Close()
	d.answer.Close()
}

// interrupt records what the person has read of a reply that will not end, since
// their next prompt may refer to it.
func (d *display) interrupt() error {
	if strings.TrimSpace(d.text.String()) == "" {
		return nil
	}
	return d.turn.Record(history.Message{Role: history.RoleAssistant, Text: d.text.String() + "\n\n[interrupted]"})
}
