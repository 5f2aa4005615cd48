package acp

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/terminals"
)

// terminalHost is a window with one terminal, in which each command succeeds at once.
type terminalHost struct {
	client.TerminalHost
	manager *session.Manager
	owner   *client.Client
	name    string
	opened  chan state.Opening
}

func (r *rig) giveTerminal(w *window, name string) *terminalHost {
	host := &terminalHost{manager: r.manager, owner: w.client, name: name, opened: make(chan state.Opening, 2)}
	w.client.Host = host
	require.NoError(r.t, r.manager.Terminals.Register(w.client, terminals.Registration{TerminalID: "1", SessionID: w.ID(), Shell: "/bin/bash", Cwd: r.cwd}))
	return host
}

func (h *terminalHost) Type(_ context.Context, id string, typing state.Typing) error {
	return h.manager.Terminals.CommandFinished(h.owner, terminals.Finished{TerminalID: id, Command: typing.Text, Output: h.name + " ran " + typing.Text})
}

func (h *terminalHost) Read(context.Context, string) (string, error) {
	return "the screen of " + h.name, nil
}

func (h *terminalHost) Open(_ context.Context, opening state.Opening) (string, error) {
	h.opened <- opening
	return "", nil
}

func TestTerminalActionsReachTheWindowOfTheirSession(t *testing.T) {
	r := newFakeRig(t, "", "[delegate]", "command = ['true']")
	w, neighbour := r.open(), r.open()
	mine, theirs := r.giveTerminal(w, "mine"), r.giveTerminal(neighbour, "theirs")
	heard := func(w *window, prompt string) string {
		w.send(prompt)
		return textOf(w.finish(), state.ItemAssistant)
	}

	assert.Equal(t, 1, strings.Count(heard(w, "tool list_terminals {}"), "bash in"))
	assert.Contains(t, heard(w, "tool read_terminal {}"), "the screen of mine")
	assert.Contains(t, heard(neighbour, "tool read_terminal {}"), "the screen of theirs")

	for answer, want := range map[string]string{state.OptionRun: "mine ran make", state.OptionInsert: "has not run", state.OptionDeny: "denied by the user"} {
		w.send(`tool run_command_in_current_shell {"summary":"Build","command":"make"}`)
		assert.Equal(t, "make", w.answer(answer).Command)
		assert.Contains(t, textOf(w.finish(), state.ItemAssistant), want)
	}

	w.send(`tool create_workspace {"summary":"Serve","placement":"new_tab","command":"make serve"}`)
	w.answer(state.OptionRun)
	w.finish()
	w.send(`tool delegate_task_in_new_workspace {"summary":"Chore","placement":"new_split","task":"do the chore"}`)
	w.answer(state.OptionRun)
	w.finish()
	require.Len(t, mine.opened, 2)
	assert.Equal(t, "make serve", (<-mine.opened).Text)
	assert.Contains(t, (<-mine.opened).Argv[1], "do the chore")
	assert.Empty(t, theirs.opened)
}
