package session

import (
	"context"
	"fmt"
	"strings"

	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/terminal"
)

// maxNotes bounds what waits to be told to the model; the oldest goes first.
const maxNotes = 10

// RunShell runs the user's own command into a tool item, and returns the item's id at once.
func (s *Session) RunShell(client *Client, line string) (string, error) {
	if err := checkPrompt(line, nil); err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &prompt{Prompt: Prompt{Text: "!" + line}, itemID: newID(), client: client}
	return p.itemID, s.runShell(p, line)
}

func (s *Session) runShell(p *prompt, line string) error {
	if strings.TrimSpace(line) == "" {
		return problem.InvalidParams.Errorf("the command is empty; write it after the !")
	}
	item := state.Item{
		ID: p.itemID, Kind: state.ItemTool, Status: state.ItemRunning,
		Tool: &state.Tool{Name: "shell", Kind: state.ToolCommand, Title: line},
	}
	if err := s.accept(p, item); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(s.ctx)
	s.commands[item.ID] = cancel
	s.announceWork(p)
	s.put(item)
	s.start(func() {
		result, err := s.runInto(ctx, item.ID, line, p.client)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.revise(item.ID, func(item *state.Item) {
			switch {
			case ctx.Err() != nil:
				item.Status = state.ItemCancelled
			case err != nil:
				item.Status, item.Text = state.ItemFailed, err.Error()
			default:
				s.finishShell(item, result)
			}
		})
		delete(s.commands, item.ID)
		s.announceStatus()
	})
	return nil
}

// runInto runs a line with its live output in an item. It takes the lock.
func (s *Session) runInto(ctx context.Context, itemID, line string, client *Client) (terminal.Result, error) {
	if err := s.makeWorktree(ctx, client.Env, ""); err != nil {
		return terminal.Result{}, err
	}
	// The command may use the keys, but its output is stored and goes to the model.
	config, _ := s.manager.terminalConfig(s, client) // With broken settings the usual variables are still known.
	command := terminal.Command{Line: line, Dir: s.cwd, Env: client.Env, Live: func(text string) {
		s.locked(func() { s.append(itemID, text) })
	}}
	return s.manager.runMasked(ctx, command, func() secret.Masker { return s.maskerOutsideTurn(config) })
}

func (s *Session) finishShell(item *state.Item, result terminal.Result) {
	item.Status, item.Text, item.Tool = state.ItemDone, result.Output, new(*item.Tool)
	if item.Tool.ExitCode = &result.ExitCode; result.ExitCode != 0 {
		item.Status = state.ItemFailed
	}
	s.note(fmt.Sprintf("The user ran `%s`, which exited with %d:\n%s", item.Tool.Title, result.ExitCode, safetext.Fenced("", result.Output)))
}

// note keeps something for the model to read with the next prompt.
func (s *Session) note(text string) {
	s.notes = append(s.notes[max(0, len(s.notes)-maxNotes+1):], text)
	s.saveSoon()
}
