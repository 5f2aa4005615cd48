package session

import (
	"context"
	"fmt"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/session/client"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/terminal"
)

// RunShell runs the person's own command into a tool item, and returns the item's id at once.
func (s *Session) RunShell(c *client.Client, line string) (string, error) {
	if err := checkPrompt(line, nil); err != nil {
		return "", err
	}
	sent, err := s.incoming(c, Prompt{Text: "!" + line}).RunShell(line)
	return sent.ItemID, err
}

// RunShell accepts a prompt that is the person's own command, and starts that.
func (in *Incoming) RunShell(line string) (state.Sent, error) {
	if strings.TrimSpace(line) == "" {
		return state.Sent{}, problem.InvalidParams.Errorf("the command is empty; write it after the !")
	}
	s := in.session
	in.title = cut.Headline(in.Text)
	item := commandItem(in.itemID, line)
	return state.Sent{ItemID: item.ID}, s.state.Try(func(l *locked) error {
		if err := l.accept(in, item); err != nil {
			return err
		}
		ctx, cancel := context.WithCancel(s.ctx)
		l.ownCommands[item.ID] = cancel
		l.announceWork(in)
		l.put(item)
		s.Go(func(context.Context) error {
			var result terminal.Result
			err := in.prepareWorktree(ctx, "")
			if err == nil {
				result, err = in.run(ctx, item.ID, line, s.cwd)
			}
			in.countUnlanded()
			s.state.With(func(l *locked) { l.endOwnCommand(ctx, item, result, err) })
			return nil
		})
		return nil
	})
}

func commandItem(id, line string) state.Item {
	return state.Item{
		ID: id, Kind: state.ItemTool, Status: state.ItemRunning,
		Tool: &state.Tool{Name: "shell", Kind: state.ToolCommand, Label: "Run", Title: line},
	}
}

// run runs a line in the person's shell, with its live output in an item.
func (in *Incoming) run(ctx context.Context, itemID, line, dir string) (terminal.Result, error) {
	s, env := in.session, in.Client.Env
	command := terminal.Command{Line: line, Dir: dir, Env: env, Live: func(text string) {
		s.state.With(func(l *locked) { l.append(itemID, text) })
	}}
	// The command may use the keys, but its output is stored and goes to the model.
	cfg, _, _ := s.Folder().Load(env) // With broken settings the usual variables are still known.
	return shell.RunOwn(ctx, s.manager.runner, s.masks(cfg), command)
}

func (l *locked) endOwnCommand(ctx context.Context, item state.Item, result terminal.Result, err error) {
	l.closeCommand(ctx, item.ID, result, err)
	if ctx.Err() == nil && err == nil {
		const format = "The user ran `%s`, which exited with %d:\n%s"
		l.note(fmt.Sprintf(format, item.Tool.Title, result.ExitCode, safetext.Fenced("", result.Output)))
	}
	delete(l.ownCommands, item.ID)
	l.announceStatus()
}

// closeCommand shows in a command's item how that has ended.
func (l *locked) closeCommand(ctx context.Context, itemID string, result terminal.Result, err error) {
	l.revise(itemID, func(item *state.Item) {
		item.Status = state.ItemFailed
		switch {
		case ctx.Err() != nil:
			item.Status = state.ItemCancelled
			return
		case err != nil:
			item.Text = err.Error()
			return
		case result.ExitCode == 0:
			item.Status = state.ItemDone
		}
		item.Text = result.Output
		item.Tool = new(*item.Tool)
		item.Tool.ExitCode = &result.ExitCode
	})
}
