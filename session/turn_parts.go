package session

import (
	"cmp"
	"context"
	"slices"

	"agentls/session/attempts"
	"agentls/session/budget"
	"agentls/session/edits"
	"agentls/session/history"
	"agentls/session/ledger"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/terminal"
)

// prepareTurn makes the turn that an agent gets, and readies the history for it.
// before is the same turn as another agent or model had it, or nil.
func (w *work) prepareTurn(next NextTurn, before *Turn) (*Turn, error) {
	s := w.session
	t := &Turn{Config: next.Config, ID: w.id, Files: w.files, work: w}
	switch parent := t.Parent(); {
	case parent != nil:
		t.Parts = parent.turn.Parts
	case before != nil:
		t.Parts = before.Parts
		t.addShell() // A hosted agent's commands have another place in the sandbox.
	default:
		t.addParts()
		t.relay = t.newRelay(next)
	}
	saved, rulesErr := s.Folder().SavedRules(t.Env)
	show := next.shown()
	err := errStopped
	w.update(func(l *locked) {
		show(l)
		t.Info = l.view.Session
		l.running.turn = t
		l.savedRules = saved
		err = l.history.Open(t.ID, func() ([]history.Message, error) { return s.manager.store.Messages(s.id) })
		l.saveSoon()
	})
	return t, cmp.Or(rulesErr, err)
}

// addParts wires the features to a turn that the person follows.
func (t *Turn) addParts() {
	w := t.work
	s := w.session
	m := s.manager

	t.Ledger = ledger.Ledger{Session: s}
	t.Masks = s.masks(t.Config)
	t.Masks.Files = t.Files
	t.Masks.Rules = t.Rules

	t.Edits = &edits.Recorder{
		TurnID: t.ID, Turn: t, Context: w.ctx, Env: t.Env,
		Journal: s.Journal(w.prompt.Client), Session: s,
		Writer: m.writer, Keeper: &m.checkpoints, Scratch: m.scratch(),
		Check: t.Masks.Check,
		ShowBusy: func(tool state.Tool) func() {
			return w.show(state.Item{Kind: state.ItemTool, Status: state.ItemRunning, TurnID: t.ID, Tool: &tool})
		},
	}
	t.addShell()

	limited := budget.Turn{Stop: func() { w.cancel(nil) }}
	if !w.prompt.Unattended {
		limited.Ask = t.askToGoOn
	}
	set := t.Settings.Budget
	ofSettings := state.Budget{Steps: set.Steps, Cost: set.Cost, Seconds: set.Duration().Seconds()}
	if attempts.Is(s) {
		ofSettings = attempts.Budget(ofSettings)
	}
	t.Budget = budget.Start(w.prompt.Budget, ofSettings, limited)
}

func (t *Turn) addShell() {
	s := t.work.session
	t.Shell = &shell.Shell{
		Context: t.work.ctx, Runner: s.manager.runner, Masks: t.Masks, Recorder: t.Edits, Jobs: &s.jobs,
		SpillDir: s.manager.store.Folder(s.id), Place: t.place, NoticeOnce: t.NoticeOnce,
	}
}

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

func (t *Turn) askToGoOn(ctx context.Context, limit string) (bool, error) {
	const goOn, stop = "Go on, with as much again", "Stop the turn"
	run := t.StartTool(state.Tool{Name: "budget", Kind: state.ToolQuestion, Title: "whether to go past " + limit})
	question := Question{Text: "The turn has reached " + limit + ". What now?", Choices: []string{goOn, stop}}
	replies, err := run.Ask(ctx, question)
	if err != nil {
		return false, err
	}
	run.Finish(state.ItemDone, "")
	return slices.Contains(replies[0].Choices, goOn), nil
}
