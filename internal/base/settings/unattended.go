package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentls/internal/base/environ"
	"agentls/internal/base/spelling"
)

// FallbackWait is the entry of Settings.Fallback that waits for a limit to end.
const FallbackWait = "wait"

// checkFallback checks an entry's form. Whether it is set up may differ from run to run.
func checkFallback(entry string) error {
	name := strings.ToLower(entry)
	words := append(BuiltinAgents(), FallbackWait)
	provider, model, _ := strings.Cut(name, "/")
	custom, isCustom := strings.CutPrefix(name, "custom:")
	if slices.Contains(words, name) || provider != "" && model != "" || isCustom && custom != "" {
		return nil
	}
	return fmt.Errorf(`%q is not an agent, a provider/model or "wait"; %s`, entry, spelling.Hint(name, words))
}

// Sandbox confines commands and hosted agents.
type Sandbox struct {
	Enabled bool `mapstructure:"enabled"`
	// Writable lists more folders that commands may write to.
	Writable []string `mapstructure:"writable" check:"folder"`
	// Env names variables that confined programs keep, although they are named like secrets.
	Env []string `mapstructure:"env" check:"variable"`
}

// KeyVariables names the variables that hold the keys of model providers and of hosted agents.
func (s Settings) KeyVariables() []string {
	names := []string{
		"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY", "LLAMA_API_KEY",
		"ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY", "GOOGLE_API_KEY", "COPILOT_GITHUB_TOKEN",
		"ANTHROPIC_CUSTOM_HEADERS",
	}
	// These two are ours only while they serve completion.
	if provider, _, _ := strings.Cut(strings.ToUpper(s.Completion.Model), "/"); provider == "MISTRAL" ||
		provider == "CODESTRAL" {
		names = append(names, provider+"_API_KEY")
	}
	for _, provider := range s.Providers {
		if provider.APIKeyEnv != "" {
			names = append(names, provider.APIKeyEnv)
		}
		inHeaders := environ.Placeholders(strings.Join(provider.Headers, "\n"))
		names = append(names, slices.DeleteFunc(inHeaders, isEveryday)...)
	}
	return names
}

// isEveryday reports whether a variable is one that commands need, and that a header may hold to tell who asks.
func isEveryday(variable string) bool {
	return slices.Contains(strings.Fields("USER USERNAME LOGNAME HOSTNAME HOME PWD PATH SHELL LANG"), variable)
}

// Budget limits each turn, with its subagents. Zero is no limit.
type Budget struct {
	Steps int `mapstructure:"steps"`
	// Cost is in US dollars.
	Cost float64 `mapstructure:"cost"`
	Time string  `mapstructure:"time" check:"duration"`
}

// Duration returns Time, which has been checked.
func (b Budget) Duration() time.Duration {
	duration, _ := time.ParseDuration(b.Time)
	return duration
}
