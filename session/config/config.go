// Package config works out the settings of a turn, from a client's environment, the session's
// folder, the trust in that folder and what the person has chosen for the session.
package config

import (
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/keyfile"
	"agentls/internal/base/lazy"
	"agentls/internal/base/redact"
	"agentls/internal/base/settings"
	"agentls/session/boundary"
	"agentls/session/state"
)

// NativeAgent is the id of the agent that agentls brings along.
const NativeAgent = "native"

// Config is what an agent works with. It comes from the client that sent the prompt, never from the daemon.
type Config struct {
	Cwd string
	// Origin is the person's folder. Cwd differs from it only in a worktree, which the first prompt makes.
	Origin string
	Env    environ.Env
	// Settings have the session's choices in force, and the policy's deny rules among their own.
	// Settings.Model is the model of the chosen agent, or "".
	Settings settings.Settings
	// Policy is the administrator's, for the whole machine.
	Policy settings.Policy
	// Mode is the one in which a turn would start.
	Mode state.Mode
	// Session is nil outside a session, as in `agentls doctor`.
	Session Session
}

// Hosted reports whether an agent other than the native one answers.
func (c Config) Hosted() bool { return c.Settings.Agent != "" && c.Settings.Agent != NativeAgent }

var keyHeader = lazy.Regexp(`(?i)auth|key|token|secret|passw|cookie`)

// Keys returns the providers' keys that the client's environment and its key files hold.
func (c Config) Keys() (keys []string) {
	const shortest = 8 // Shorter ones are placeholders such as "ollama", and would blot out ordinary words.
	for _, name := range c.Settings.KeyVariables() {
		if key := strings.TrimSpace(c.Env.Get(name)); len(key) >= shortest {
			keys = append(keys, key)
		}
	}
	for _, file := range keyfile.All(c.Env) {
		if key, _ := file.Read(); len(key) >= shortest { // What we cannot read, no command can.
			keys = append(keys, key)
		}
	}
	for line := range strings.Lines(c.Env.Get("ANTHROPIC_CUSTOM_HEADERS")) {
		name, value, _ := strings.Cut(line, ":")
		key := strings.TrimPrefix(strings.TrimSpace(value), "Bearer ")
		if len(key) >= shortest && keyHeader().MatchString(name) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Secrets returns every value in the environment and the settings that may be a secret.
func (c Config) Secrets() []string {
	secrets := append(redact.Secrets(c.Env), c.Keys()...)
	var headers []string
	for _, provider := range c.Settings.Providers {
		secrets = append(secrets, c.Env.Get(provider.APIKeyEnv))
		headers = append(headers, provider.Headers...)
	}
	for _, agent := range c.Settings.Agents {
		secrets = append(secrets, redact.Secrets(agent.Env)...)
	}
	for _, entry := range c.Settings.WrittenSecrets {
		_, value, _ := strings.Cut(entry, "=")
		secrets = append(secrets, value)
	}
	for _, server := range c.Settings.MCP {
		headers = append(headers, server.Headers...)
	}
	for _, header := range headers {
		_, value, _ := strings.Cut(header, ":")
		secrets = append(secrets, value)
	}
	return secrets
}

// CheckSandbox tells why the commands of mode edit cannot be confined, or returns nil.
func (c Config) CheckSandbox() error { return boundary.Check(c.Env, c.Cwd, c.Settings.Sandbox, false) }

// SandboxLimits returns what a model should know of the sandbox in a mode, or "" if that has none.
func (c Config) SandboxLimits(mode state.Mode) string {
	readOnly := mode != state.ModeEdit
	switch {
	case mode == state.ModeAuto || boundary.Check(c.Env, c.Cwd, c.Settings.Sandbox, readOnly) != nil:
		return ""
	case readOnly:
		return boundary.LookingLimits
	}
	return boundary.WorkingLimits
}
