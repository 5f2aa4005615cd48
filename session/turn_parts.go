package session

import (
	"cmp"
	"context"
	"slices"

	"agentls/session/attempts"
	"agentls/session/budget"
	"agentls/session/diagnose"
	"agentls/session/edits"
	"agentls/session/history"
	"agentls/session/ledger"
	"agentls/session/shell"
	"agentls/session/state"
)

// prepareTurn makes the turn that an agent gets, and readies the history for it.
// before is the same turn as another agent or model had it, or nil.
func (w *work) prepareTurn(next NextTurn, before *Turn) (*Turn, error) {
	s := w.session
	t := &Turn{Config: next.Config, ID: w.id, Files: w.files, work: w}
	t.Files = gate{t.work.session, t.Config}.withServers(t.Files, t.Rules)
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
	t.Errors = &diagnose.Checker{
		Context: s.ctx, Memory: &s.errors, Files: t.Files, Env: t.Env, Attended: t.Attended(),
		Source: t.Files.Languages, Rules: t.Rules, Masker: t.Masks.Masker,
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
