package native

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/settings"
	"agentls/internal/base/spelling"
	"agentls/session"
	"agentls/session/consult"
	"agentls/session/history"
	"agentls/terminal"
)

// The events of hooks.
const (
	beforeTool = "before_tool"
	afterTool  = "after_tool"
	turnEnd    = "turn_end"
)

const (
	// objection is the exit code by which a hook has its output told to the model.
	objection = 2
	// maxObjections is how often hooks can send the model back to work in one turn.
	maxObjections = 3
	hookTimeout   = 60 // seconds
)

// hooks are the user's commands around a turn's work.
type hooks struct {
	turn  *session.Turn
	names []string
}

// hookInput is a hook's standard input.
type hookInput struct {
	Event     string          `json:"event"`
	SessionID string          `json:"session_id"`
	Cwd       string          `json:"cwd"`
	Tool      string          `json:"tool_name,omitzero"`
	Arguments json.RawMessage `json:"tool_input,omitzero"`
	Output    string          `json:"tool_output,omitzero"`
	file      string
	// called is the tool that the model called. It differs from Tool for a patch.
	called  string
	deletes bool
}

func hooksOf(turn *session.Turn) hooks {
	h := soundHooks(turn)
	if guards := turn.Settings.Permissions.Unguarded; len(guards) > 0 {
		turn.NoticeOnce("hooks of claude", "Claude Code's hooks are not run here, so these block nothing: "+
			strings.Join(guards, "; "))
	}
	return h
}

// soundHooks leaves out those with a flaw, and says so.
func soundHooks(turn *session.Turn) hooks {
	h := hooks{turn: turn}
	for _, name := range slices.Sorted(maps.Keys(turn.Settings.Hooks)) {
		if flaw := HookFlaw(turn.Policy, turn.Settings.Hooks[name]); flaw != "" {
			h.skip(name, flaw)
		} else {
			h.names = append(h.names, name)
		}
	}
	return h
}

// HookFlaw tells why a hook is skipped, or returns "".
func HookFlaw(policy settings.Policy, hook settings.Hook) string {
	events := []string{beforeTool, afterTool, turnEnd}
	switch {
	case !policy.AllowHooks:
		return "the policy in " + settings.PolicyDir() + " does not allow hooks"
	case strings.TrimSpace(hook.Command) == "":
		return "it has no command"
	case !slices.Contains(events, strings.ToLower(hook.Event)):
		return fmt.Sprintf("its event %q is unknown; %s", hook.Event, spelling.Hint(hook.Event, events))
	}
	// The shell would exit with 2, which would pass for an objection.
	if _, err := syntax.NewParser().Parse(strings.NewReader(hook.Command), ""); err != nil {
		return fmt.Sprintf("its command is not valid bash (%v)", err)
	}
	for _, pattern := range hook.Tools {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Sprintf("%q is not a pattern for tools", pattern)
		}
	}
	return ""
}

func (h hooks) skip(name, why string) {
	h.turn.NoticeOnce("hook "+name, fmt.Sprintf("Skipped the hook %s: %s", name, why))
}

// untilAccepted does a turn's work, and does it again while a turn_end hook objects.
func (h hooks) untilAccepted(ctx context.Context, work func(context.Context) error) error {
	for objections := 0; ; objections++ {
		if err := work(ctx); err != nil || h.turn.Parent() != nil {
			return err
		}
		said := h.fire(ctx, hookInput{Event: turnEnd})
		if said == "" {
			return ctx.Err()
		}
		h.turn.Notice(said)
		if objections == maxObjections {
			h.turn.Notice(fmt.Sprintf("The turn ends, since hooks have sent the model back %d times.", maxObjections))
			return nil
		}
		if err := h.turn.Record(history.Message{Role: history.RoleUser, Text: said}); err != nil {
			return err
		}
	}
}

// fire runs an event's hooks in the order of their names, up to the first that objects, and returns what that says.
func (h hooks) fire(ctx context.Context, input hookInput) string {
	input.SessionID = h.turn.Info.ID
	input.Cwd = h.turn.Cwd
	for _, name := range h.names {
		if !input.triggers(h.turn.Settings.Hooks[name]) {
			continue
		}
		ran, err := h.run(ctx, name, input)
		output := strings.TrimSpace(ran.Output)
		switch {
		case ctx.Err() != nil:
			return ""
		case err != nil:
			h.skip(name, err.Error())
		case ran.TimedOut:
			h.skip(name, "it took too long; give it a longer timeout")
		case ran.ExitCode == objection:
			return fmt.Sprintf("The hook %s says: %s", name, cmp.Or(output, "no"))
		case ran.ExitCode != 0:
			h.skip(name, strings.TrimSpace(fmt.Sprintf("it exited with %d\n%s", ran.ExitCode, output)))
		}
	}
	return ""
}

func (h hooks) run(ctx context.Context, name string, input hookInput) (terminal.Result, error) {
	stdin, err := json.Marshal(input)
	if err != nil {
		return terminal.Result{}, err
	}
	hook := h.turn.Settings.Hooks[name]
	command := terminal.Command{
		Line:    hook.Command,
		Dir:     hook.Dir,
		Env:     h.turn.Env.With("AGENTLS_TOOL", input.Tool).With("AGENTLS_FILE", input.file),
		Input:   string(stdin) + "\n",
		Timeout: time.Duration(cmp.Or(hook.Timeout, hookTimeout)) * time.Second,
	}
	if consult.Is(h.turn.Kept().Stored()) { // The hook still guards a reviewer's calls, but it too can only look.
		if command.Box = h.turn.Shell.Launch("cat", false).Box; command.Box == nil {
			return terminal.Result{}, errors.New("in a review it runs only in the sandbox, and there is none")
		}
	}
	return h.turn.Shell.Run(ctx, command)
}

func (input hookInput) triggers(hook settings.Hook) bool {
	names := func(tool string) bool {
		return slices.ContainsFunc(hook.Tools, func(pattern string) bool {
			matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(tool)) // HookFlaw has checked it.
			return matches
		})
	}
	named := names(input.Tool) || names(input.called)
	return strings.EqualFold(hook.Event, input.Event) && (named || len(hook.Tools) == 0 || input.Event == turnEnd)
}
