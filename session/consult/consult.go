// Package consult sets apart a consultant: a fresh session that answers one prompt for another, and can only look.
// A reviewer is one. It stays so if the person opens it and asks more.
package consult

import (
	"maps"
	"slices"
	"strings"

	"agentls/internal/base/settings"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/stored"
)

const key stored.Key[bool] = "consultant"

// Task is what a consultant is asked.
type Task struct {
	// Chosen is how its agent and model differ from those of the session that asks.
	Chosen config.Chosen
	// Title stands for the prompt in its transcript.
	Title, Prompt string
	// History is what it knows beforehand.
	History []history.Message
	// Answers, unless it is nil, tells its answer from other last words.
	Answers func(text string) bool
	// Unstored is set if nothing of it is to be kept.
	Unstored bool
}

// Values returns those that a consultant's session starts with.
func Values() stored.Values { return key.Changing(func(is *bool) { *is = true })(nil) }

// Is reports whether these are a consultant's values.
func Is(values stored.Values) bool { return key.In(values) }

// Config returns a consultant's. It starts no MCP server, keeps only the hooks that guard calls, and
// stays with the vendor that the person named.
func Config(cfg config.Config) config.Config {
	cfg.Mode = state.ModeAsk
	if cfg.Hosted() { // That mode has the tightest sandbox for its process. What it asks for goes by Rules.
		cfg.Mode = state.ModeEdit
	}
	set := &cfg.Settings
	set.MCP, set.Fallback, set.Hooks = nil, nil, maps.Clone(set.Hooks)
	maps.DeleteFunc(set.Hooks, func(_ string, hook settings.Hook) bool {
		return !strings.EqualFold(hook.Event, "before_tool")
	})
	return cfg
}

// Rules returns a consultant's. What the person has allowed counts for reading alone. The rule
// against all edits also makes a hosted agent's sandbox read-only.
func Rules(rules policy.Rules) policy.Rules {
	notForReading := func(rule string) bool { return !strings.HasPrefix(rule, "read(") }
	rules.Mode = state.ModeAsk
	rules.Allow = slices.DeleteFunc(slices.Clone(rules.Allow), notForReading)
	rules.Borrowed = slices.DeleteFunc(slices.Clone(rules.Borrowed), notForReading)
	rules.Deny = append(slices.Clip(rules.Deny), "edit(/**)")
	return rules
}

// Only returns the native agent's tools that a consultant gets. Its commands may only look.
func Only() policy.Only {
	tools := []string{"read", "grep", "glob", "shell", "diagnostics", "lookup"}
	return policy.Only{Tools: func(name string) bool { return slices.Contains(tools, name) }, Commands: []string{}}
}

// Answer returns a consultant's last reply that is an answer, with those after it, or else all that it has
// replied since its last prompt. It goes by the transcript, since a hosted agent's history has its calls as text.
func (t Task) Answer(transcript []state.Item) string {
	var replies []string
	for _, item := range slices.Backward(transcript) {
		if item.Kind == state.ItemUser {
			break
		}
		if item.Kind != state.ItemAssistant {
			continue
		}
		replies = slices.Insert(replies, 0, item.Text)
		if t.Answers != nil && t.Answers(item.Text) {
			break
		}
	}
	return strings.Join(replies, "\n\n")
}

// MaxGoOn is how often a consultant is told to GoOn.
const MaxGoOn = 5

// GoOn returns the next prompt for a consultant whose turn has ended at a refusal, as those of Codex and
// Copilot do, or else "".
func (t Task) GoOn(transcript []state.Item, answer string) string {
	for i, item := range slices.Backward(transcript) {
		if item.Kind == state.ItemUser {
			break
		}
		stopped := i == len(transcript)-1 || t.Answers != nil && !t.Answers(answer)
		if item.Tool != nil && item.Tool.Denied && stopped {
			return "That was refused, since you can only look. Go on without it, and give your answer."
		}
	}
	return ""
}
