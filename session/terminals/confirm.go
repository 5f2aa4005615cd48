package terminals

import (
	"context"
	"fmt"
	"strings"

	"agentls/internal/base/settings"
	"agentls/session/policy"
	"agentls/session/state"
)

// A card is an approval about a terminal. Its first option is the one that the level "auto" picks.

func allowCard(title string) state.Approval {
	options := []state.Option{{ID: state.OptionAllow, Label: "Allow"}}
	return state.Approval{Kind: state.ApprovalTool, Title: title, Options: options}
}

func deniedBySetting(setting string) error {
	return fmt.Errorf("%w by the setting confirm.%s", policy.ErrDenied, setting)
}

// confirmRead asks a script only once for each terminal, since one that watches reads again and again.
func (w *Window) confirmRead(ctx context.Context, title string) error {
	script := w.tool == nil
	if _, allowed := w.caller.Readable.Load(w.terminal); allowed && script {
		return nil
	}
	config, err := w.config()
	if err != nil {
		return err
	}
	_, err = w.confirm(ctx, "read", config.Settings.Confirm.Read, allowCard(title))
	if err == nil && script {
		w.caller.Readable.Store(w.terminal, nil)
	}
	return err
}

func (w *Window) confirmInput(ctx context.Context, card state.Approval) (string, error) {
	config, err := w.config()
	if err != nil {
		return "", err
	}
	return w.confirmAction(ctx, "input", config.Settings.Confirm.Input, card)
}

// confirmCreate holds a terminal that comes with a command to the stricter of create and input.
func (w *Window) confirmCreate(ctx context.Context, opening state.Opening, command string) error {
	config, err := w.config()
	if err != nil {
		return err
	}
	confirm := config.Settings.Confirm
	setting, level := "create", confirm.Create
	if opening.Text != "" && level != settings.ConfirmDeny && confirm.Input != settings.ConfirmAuto {
		setting, level = "input", confirm.Input
	}
	_, err = w.confirmAction(ctx, setting, level, state.Approval{
		Kind:    state.ApprovalTerminal,
		Title:   opening.Title + " (a new terminal in " + opening.Cwd + ")",
		Command: strings.TrimSpace(command),
		Options: []state.Option{{ID: state.OptionRun, Label: "Open"}},
	})
	return err
}

// confirmAction is confirm for typing and opening.
func (w *Window) confirmAction(ctx context.Context, setting, level string, card state.Approval) (string, error) {
	if level == settings.ConfirmAuto && w.needsCard(card.Command) {
		level = settings.ConfirmPrompt
	}
	return w.confirm(ctx, setting, level, card)
}

// needsCard reports whether "auto" does not count: for a process that an agent started, for a turn that
// nobody asked for, and where it would be a way around plan mode or a deny rule.
func (w *Window) needsCard(command string) bool {
	if w.caller.FromAgent || w.tool == nil {
		return w.caller.FromAgent
	}
	rules := w.tool.Rules()
	denied := command != "" && rules.Denies(policy.Action{Kind: policy.Shell, Target: command})
	return w.suggested() || rules.Mode == state.ModePlan || denied
}

// confirm returns the id of the option that the setting or the person chose, or fails with policy.ErrDenied.
func (w *Window) confirm(ctx context.Context, setting, level string, card state.Approval) (string, error) {
	switch {
	case level == settings.ConfirmAuto:
		return card.Options[0].ID, nil
	case level == settings.ConfirmDeny:
		return "", deniedBySetting(setting)
	case w.session == nil:
		const format = "%w: confirm.%s asks for consent, and the terminal has no session to ask in"
		return "", fmt.Errorf(format, policy.ErrDenied, setting)
	}
	ask := w.session.Confirm
	if w.tool != nil {
		ask = w.tool.Confirm
	}
	card.Options = append(card.Options, state.Option{ID: state.OptionDeny, Label: "Dismiss"})
	answer, err := ask(ctx, card)
	if err == nil && answer.OptionID == state.OptionDeny {
		err = policy.DeniedByUser(answer.Text)
	}
	return answer.OptionID, err
}
