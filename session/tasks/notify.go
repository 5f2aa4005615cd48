package tasks

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"agentls/internal/base/cut"
	"agentls/internal/base/settings"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/terminal"
)

const notifyTimeout = 30 * time.Second

// Notifier runs notify.command.
type Notifier struct {
	Runner    *terminal.Runner
	Config    config.Config
	PolicyDir string
	Mask      func(string) string
}

// Run gives the command an event on its input, and does nothing if there is none.
func (n Notifier) Run(ctx context.Context, event state.TaskEvent) error {
	set := n.Config.Settings
	if strings.TrimSpace(set.Notify.Command) == "" {
		return nil
	}
	if policy, err := settings.LoadPolicy(n.PolicyDir); err != nil {
		return fmt.Errorf("notify.command was not run: %w", err)
	} else if !policy.AllowHooks {
		return fmt.Errorf("notify.command was not run: the policy in %s does not allow hooks", n.PolicyDir)
	}
	event.Title, event.Text = n.Mask(withoutTornWords(event.Title)), n.Mask(withoutTornWords(event.Text))
	input, err := json.Marshal(event, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	// It runs in the person's folder, since a worktree has files that an agent wrote.
	result, err := n.Runner.Run(ctx, terminal.Command{
		Line: set.Notify.Command, Dir: cmp.Or(set.Notify.Dir, n.Config.Origin),
		Env: n.Config.Env.Without(set.KeyVariables()...), Input: string(input) + "\n", Timeout: notifyTimeout,
	})
	switch {
	case err != nil:
		return fmt.Errorf("notify.command could not run: %w", err)
	case result.TimedOut:
		return fmt.Errorf("notify.command was stopped after %v", notifyTimeout)
	case result.ExitCode != 0:
		last := reason(cut.LastLines(strings.TrimSpace(n.Mask(result.Output)), 1))
		return fmt.Errorf("notify.command exited with %d%s", result.ExitCode, strings.TrimSuffix(": "+last, ": "))
	}
	return nil
}
