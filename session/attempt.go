package session

import (
	"context"

	"agentls/session/attempts"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/terminal"
)

// attempt wires the turn of an attempt to its check.
func (t *Turn) attempt() attempts.Turn {
	s := t.work.session
	return attempts.Turn{
		Worktree: attempts.Worktree{Work: s.Worktree(t.work.prompt.Client), Keep: s.manager.store.Keep},
		Settings: t.Settings.Try, Worked: t.Budget.Worked, Run: t.runCheck, Note: s.Note,
	}
}

// runCheck runs a command as a call of the agent's would run. What it changes is not recorded as the agent's.
func (t *Turn) runCheck(ctx context.Context, command terminal.Command) (result terminal.Result, err error) {
	if t.work.prompt.Budget.Seconds == 0 { // A script's time limit is for all that it waits for.
		defer t.Budget.Pause()()
	}
	launch := t.Shell.Launch(command.Line, false)
	run := t.StartTool(state.Tool{Name: "check", Kind: state.ToolCommand, Title: command.Line, Outside: launch.Outside})
	if _, err = run.Authorize(ctx, RequestFor(launch)); err == nil {
		command.Dir, command.Box, command.Live = t.Cwd, launch.Box, run.Output
		command.Env = t.Env.Without(t.Settings.KeyVariables()...)
		result, err = shell.RunMasked(ctx, t.Shell.Runner, t.Masks, command)
	}
	if err != nil {
		run.Finish(state.ItemCancelled, result.Output)
		return result, err
	}
	status := state.ItemDone
	if result.ExitCode != 0 {
		status = state.ItemFailed
		result.Output += launch.Blocked(ctx, result.Output, "")
	}
	run.Describe(func(tool *state.Tool) { tool.ExitCode = &result.ExitCode })
	run.Finish(status, result.Output)
	return result, nil
}
