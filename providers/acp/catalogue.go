package acp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/providers/acp/needs"
	"agentls/session/config"
)

const customPrefix = "custom:"

// profile is what is known of an agent before it runs.
type profile struct {
	id, label       string
	command         []string
	install, signIn string
	// variables are the prefixes of the environment variables that configure it.
	variables []string
	// projectFiles are the files of a project that can make it start a program before any prompt.
	projectFiles []string
	// needs tells what it needs in the sandbox. It is nil for a custom agent.
	needs needs.Finder
	// askingMode is the mode in which it asks before it acts.
	askingMode string
	// askingEnv does the same for an agent that has no such mode.
	askingEnv []string
	// missingIsEmpty tells that it cannot create a file unless reading that file succeeds.
	missingIsEmpty bool
	// readsToWrite tells that it has us read each file that it is about to write, without showing that to its model.
	readsToWrite bool
	// forgetsUnanswered tells that it drops a prompt if its model's first request does not succeed.
	forgetsUnanswered bool
	// complete fills in what the agent reports of a call in a way of its own. It may be nil.
	complete func(id sdk.ToolCallId, r *report)
	// limits are its own signs of a limit.
	limits limitSigns
	// signalIn reads one of its notifications for what ACP has no field for. It may be nil.
	signalIn func(params json.RawMessage) signal
	// clientMeta and sessionMeta are what it is asked for at its start, and at that of each conversation.
	clientMeta, sessionMeta sdk.Meta
}

// name returns the name of the agent's table in the settings.
func (p profile) name() string { return strings.TrimPrefix(p.id, customPrefix) }

func builtin() []profile {
	return []profile{{
		id: "copilot", label: "GitHub Copilot", command: []string{"copilot", "--acp"}, needs: needs.Copilot,
		install: "npm install -g @github/copilot", signIn: "run `copilot login`",
		variables:    []string{"COPILOT_", "GH_", "GITHUB_"},
		askingMode:   "https://agentclientprotocol.com/protocol/session-modes#agent",
		projectFiles: []string{".mcp.json", ".github/mcp.json", ".github/hooks", ".github/copilot"},
		limits:       limitSigns{kinds: []string{"rate_limit", "quota"}}, signalIn: copilotSignal,
		clientMeta: sdk.Meta{"github.com/copilot": json.RawMessage(copilotEvents)},
	}, {
		id: "claude", label: "Claude", command: []string{"claude-agent-acp"}, needs: needs.Claude,
		install:   "npm install -g @agentclientprotocol/claude-agent-acp",
		signIn:    "run `claude` and its /login, or set ANTHROPIC_API_KEY",
		variables: []string{"ANTHROPIC_", "CLAUDE_"}, askingMode: "default",
		projectFiles: []string{".mcp.json", ".claude/settings.json", ".claude/settings.local.json"},
		limits: limitSigns{
			kinds:   []string{"rate_limit", "billing_error"},
			phrases: []string{"api error: 402", "you've hit your", "out of usage", "out of extra usage"},
		},
		signalIn: claudeSignal, sessionMeta: sdk.Meta{"claudeCode": json.RawMessage(claudeOptions)},
	}, {
		id: "codex", label: "Codex", command: []string{"codex-acp"}, needs: needs.Codex,
		install: "npm install -g @agentclientprotocol/codex-acp", signIn: "run `codex login`",
		variables: []string{"OPENAI_", "CODEX_"}, askingMode: "read-only", projectFiles: []string{".codex"},
		limits: limitSigns{kinds: []string{"usageLimitExceeded", "rateLimitExceeded"}}, signalIn: codexSignal,
	}, {
		id: "gemini", label: "Gemini", command: []string{"gemini", "--acp"}, needs: needs.Gemini,
		install: "npm install -g @google/gemini-cli", signIn: "run `gemini` and sign in, or set GEMINI_API_KEY",
		variables: []string{"GEMINI_"}, askingMode: "default", projectFiles: []string{".gemini/settings.json"},
		missingIsEmpty: true, readsToWrite: true, forgetsUnanswered: true, complete: completeGemini,
	}, {
		id: "opencode", label: "OpenCode", command: []string{"opencode", "acp"}, needs: needs.OpenCode,
		install: "npm install -g opencode-ai", signIn: "run `opencode auth login`",
		variables: []string{"OPENCODE_"},
		// It passes on no question of a subagent's, which would then wait for ever.
		askingEnv:    []string{`OPENCODE_PERMISSION={"bash":"ask","edit":"ask","webfetch":"ask","task":"deny"}`},
		projectFiles: []string{"opencode.json", "opencode.jsonc", ".opencode"},
	}}
}

// completeGemini finds a tool's name in the call's id, a command in its title, and the command's folder in its text.
func completeGemini(id sdk.ToolCallId, r *report) {
	if name, _, ok := strings.Cut(string(id), "__"); ok {
		r.name = name
	}
	if r.kind != sdk.ToolKindExecute || r.input != nil {
		return
	}
	input := map[string]string{"command": r.title}
	if rest, ok := strings.CutPrefix(r.output(), "[in "); ok {
		input["cwd"], _, _ = strings.Cut(rest, "]")
	}
	r.input, _ = json.Marshal(input) // Strings cannot fail.
}

// profiles returns the built-in agents, and the custom ones of the settings.
func (h *Host) profiles(config config.Config) []profile {
	all := slices.Clone(h.builtin)
	for _, name := range slices.Sorted(maps.Keys(config.Settings.Agents)) {
		if !slices.ContainsFunc(all, func(p profile) bool { return p.id == name }) {
			all = append(all, profile{id: customPrefix + name, label: name, signIn: "sign in as its manual says"})
		}
	}
	return all
}
