package session

import (
	"context"
	"fmt"

	"agentls/internal/base/settings"
	"agentls/session/policy"
	"agentls/session/state"
)

// card is a question about a terminal. Its first option is what "auto" picks.
type card struct {
	title, command string
	kind           state.ApprovalKind
	options        []state.Option
}

func allowCard(title string) card {
	return card{title: title, kind: state.ApprovalTool, options: []state.Option{{ID: state.OptionAllow, Label: "Allow"}}}
}

func deniedBySetting(setting string) error {
	return fmt.Errorf("%w by the setting confirm.%s", ErrDenied, setting)
}

// confirmRead asks a script once for each terminal, since one that watches reads again and again.
func (w *Window) confirmRead(ctx context.Context, title string) error {
	if _, allowed := w.caller.Readable.Load(w.target); allowed && w.run == nil {
		return nil
	}
	config, err := w.config()
	if err == nil {
		_, err = w.confirm(ctx, "read", config.Settings.Confirm.Read, allowCard(title))
	}
	if err == nil && w.run == nil {
		w.caller.Readable.Store(w.target, nil)
	}
	return err
}

// confirmAction is confirm for typing and opening.
func (w *Window) confirmAction(ctx context.Context, setting, level string, c card) (string, error) {
	if level == settings.ConfirmAuto && w.needsCard(c.command) {
		level = settings.ConfirmPrompt
	}
	return w.confirm(ctx, setting, level, c)
}

// needsCard keeps "auto" from a process that an agent started, from a turn that nobody
// asked for, and from being a way around plan mode or a deny rule.
func (w *Window) needsCard(command string) bool {
	if w.caller.FromAgent || w.run == nil {
		return w.caller.FromAgent
	}
	rules := w.run.turn.Rules()
	return w.prompt.suggested || rules.Mode == state.ModePlan ||
		command != "" && rules.Denies(policy.Action{Kind: policy.Shell, Target: command})
}

func (w *Window) confirmInput(ctx context.Context, c card) (string, error) {
	config, err := w.config()
	if err != nil {
		return "", err
	}
	return w.confirmAction(ctx, "input", config.Settings.Confirm.Input, c)
}

// confirm returns the id of the option that the setting or the person chose, or fails with ErrDenied.
func (w *Window) confirm(ctx context.Context, setting, level string, c card) (string, error) {
	switch {
	case level == settings.ConfirmAuto:
		return c.options[0].ID, nil
	case level == settings.ConfirmDeny:
		return "", deniedBySetting(setting)
	case w.session == nil:
		return "", fmt.Errorf("%w: confirm.%s asks for consent, and the terminal has no session to ask in", ErrDenied, setting)
	}
	a := &approval{confirmation: true, Approval: state.Approval{
		Kind: c.kind, Title: c.title, Command: c.command, Options: append(c.options, state.Option{ID: state.OptionDeny, Label: "Dismiss"}),
	}}
	var err error
	if w.run != nil {
		err = w.run.wait(ctx, a)
	} else {
		err = w.session.waitOutsideTurn(ctx, a)
	}
	switch {
	case err != nil:
		return "", err
	case a.answer.OptionID == state.OptionDeny:
		return "", deniedByUser(a.answer)
	}
	return a.answer.OptionID, nil
}

// waitOutsideTurn opens a script's approval and returns once it is answered. It takes the lock.
func (s *Session) waitOutsideTurn(ctx context.Context, a *approval) error {
	a.ID, a.answered = newID(), make(chan struct{})
	s.mu.Lock()
	s.publishApproval(a)
	s.announceStatus()
	s.mu.Unlock()
	select {
	case <-a.answered:
		return nil
	case <-ctx.Done():
	case <-s.ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeApproval(a.ID)
	return context.Canceled
}
