package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// startWait is how long send waits to see its command start, so that a wait after it is about that command.
const startWait = 2 * time.Second

// Term is the commands that control a terminal.
type Term struct {
	*CLI
	aim api.Aim
}

// Term returns the commands for the terminal with this id, or else at the one that this process runs in.
func (c *CLI) Term(id string) Term { return Term{c, api.Aim{ID: id, Pid: terminalLeader()}} }

// result prints a value for programs, or else a text.
func (t Term) result(value any, text string, err error) error {
	switch {
	case err != nil:
		return err
	case t.JSON:
		return t.printJSON(value)
	}
	return t.print(text)
}

// List prints every terminal.
func (t Term) List(ctx context.Context) error {
	listed, err := conn.Call(ctx, t.Client, api.TermList, t.aim)
	if err == nil && len(listed.Terminals) == 0 && !t.JSON {
		t.note("No terminals; `agentls shell`, Neovim and VS Code provide them.")
	}
	var text strings.Builder
	for _, terminal := range listed.Terminals {
		mark := map[bool]string{true: "*", false: " "}[terminal.Current]
		status := map[bool]string{true: "busy", false: "idle"}[terminal.Busy]
		fmt.Fprintf(&text, "%s %s  %-6s  %s  %s\n",
			mark, terminal.ID, safetext.Line(terminal.Shell), status, safetext.Line(terminal.Cwd))
	}
	return t.result(listed, text.String(), err)
}

// Read prints the end of the terminal's text.
func (t Term) Read(ctx context.Context) error {
	screen, err := conn.Call(ctx, t.Client, api.TermRead, t.aim)
	return t.result(screen, screen.Text+"\n", err)
}

// Send types a command.
func (t Term) Send(ctx context.Context, command string, run bool) error {
	sent, err := conn.Call(ctx, t.Client, api.TermSend, api.TermSendParams{Aim: t.aim, Text: command, Run: run})
	if err == nil && sent.Ran {
		ctx, cancel := context.WithTimeout(ctx, startWait)
		defer cancel()
		_, _ = t.events(ctx, &sent.After) // The command has been typed, even if this process may not read events.
	}
	return t.result(sent, "", err)
}

// Open opens a terminal through term/open or term/delegate, and prints its id.
func (t Term) Open(
	ctx context.Context, method api.Request[api.TermOpenParams, api.TermOpenResult], place state.Place, text string,
) error {
	opened, err := conn.Call(ctx, t.Client, method, api.TermOpenParams{Aim: t.aim, Place: place, Text: text})
	if opened.Note != "" && !t.JSON {
		t.note("%s", opened.Note)
	}
	return t.result(opened, opened.ID+"\n", err)
}

// Act calls a method that has no result.
func (t Term) Act(ctx context.Context, method api.Request[api.Aim, api.Null]) error {
	_, err := conn.Call(ctx, t.Client, method, t.aim)
	return t.result(struct{}{}, "", err)
}

func (t Term) events(ctx context.Context, after *int64) (api.TermEventsResult, error) {
	return conn.Call(ctx, t.Client, api.TermEvents, api.TermEventsParams{Aim: t.aim, After: after})
}

// watch calls see with the last event so far and then with each new one, until see is done or fails.
func (t Term) watch(ctx context.Context, see func(event state.TerminalEvent, past bool) (done bool, err error)) error {
	for after := (*int64)(nil); ; {
		found, err := t.events(ctx, after)
		if ctx.Err() != nil {
			return problem.Failed.Errorf("the time is up; give a longer --timeout")
		} else if err != nil {
			return err
		}
		past := after == nil
		var seq int64
		for _, event := range found.Events {
			if done, err := see(event, past); done || err != nil {
				return err
			}
			seq = event.Seq
		}
		after = &seq
	}
}

// Wait prints the output of the command that runs, or else of the last, and fails if that did.
func (t Term) Wait(ctx context.Context) error {
	return t.watch(ctx, func(event state.TerminalEvent, _ bool) (bool, error) {
		switch event.Type {
		case state.CommandStarted:
			return false, nil
		case state.TerminalClosed:
			return true, problem.NoTerminal.Errorf("the terminal closed before a command finished")
		case state.CommandFinished:
		}
		if event.OutputMissed {
			t.note("warning: the terminal did not capture all of this command's output")
		}
		if err := t.result(event, event.Output+"\n", nil); err != nil || *event.ExitCode == 0 {
			return true, err
		}
		return true, problem.Failed.Errorf("%s exited with %d", event.Command, *event.ExitCode)
	})
}

// Events prints what happens in the terminal, until it closes.
func (t Term) Events(ctx context.Context) error {
	return t.watch(ctx, func(event state.TerminalEvent, past bool) (bool, error) {
		if past {
			return false, nil
		}
		text := string(event.Type)
		if event.ExitCode != nil {
			text += fmt.Sprint(" ", *event.ExitCode)
		}
		return event.Type == state.TerminalClosed, t.result(event, safetext.Command(text+" "+event.Command)+"\n", nil)
	})
}
