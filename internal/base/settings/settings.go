// Package settings has viper layer the defaults, the user's file, those of trusted folders from the
// repository's top down, and AGENTLS_* variables. The struct tags are the schema: a new field is
// checked, layered and given its variable with no further code.
package settings

import (
	"reflect"
	"strings"

	"agentls/internal/base/mcpfile"
)

var schema = reflect.TypeFor[Settings]()

// defaults holds those that are not zero.
var defaults = map[string]any{
	"agent":           "native",
	"effort":          DefaultEffort,
	"mode":            "ask",
	"ui.theme":        "auto",
	"ui.notify":       true,
	"sandbox.enabled": true,
	"autofix.detect":  true,
	"confirm.read":    ConfirmAuto,
	"confirm.create":  ConfirmPrompt,
	"confirm.input":   ConfirmPrompt,
	"delegate.agent":  "native",
	"pane.side":       "right",

	"worktree.background":     true,
	"detect_language_servers": true,
}

// Settings is the sum of all layers. The keys of its maps are in lower case.
type Settings struct {
	Agent string `mapstructure:"agent" check:"agent"`
	// Model is the native agent's, as provider/model.
	Model string `mapstructure:"model"`
	// Fallback lists who goes on when a vendor's limit stops an unattended turn: agents, models or FallbackWait.
	Fallback []string `mapstructure:"fallback" check:"fallback"`
	// Effort is how hard the native agent's model reasons.
	Effort      string               `mapstructure:"effort" oneof:"default none minimal low medium high xhigh max"`
	Mode        string               `mapstructure:"mode" oneof:"plan ask edit auto"`
	Permissions Permissions          `mapstructure:"permissions"`
	Providers   map[string]Provider  `mapstructure:"providers"`
	Agents      map[string]Agent     `mapstructure:"agents"`
	MCP         map[string]MCPServer `mapstructure:"mcp"`
	Hooks       map[string]Hook      `mapstructure:"hooks"`
	UI          UI                   `mapstructure:"ui"`
	Completion  Completion           `mapstructure:"completion"`
	Autofix     Autofix              `mapstructure:"autofix"`
	Confirm     Confirm              `mapstructure:"confirm"`
	Delegate    Delegate             `mapstructure:"delegate"`
	Pane        Pane                 `mapstructure:"pane"`
	Sandbox     Sandbox              `mapstructure:"sandbox"`
	Budget      Budget               `mapstructure:"budget"`
	Worktree    Worktree             `mapstructure:"worktree"`
	Try         Try                  `mapstructure:"try"`
	Notify      Notify               `mapstructure:"notify"`
	Web         Web                  `mapstructure:"web"`

	// DetectLanguageServers has the known servers used without a table in LanguageServers.
	DetectLanguageServers bool                      `mapstructure:"detect_language_servers"`
	LanguageServers       map[string]LanguageServer `mapstructure:"language_servers"`

	// WrittenSecrets stand in the definition of any MCP server, also one that is not used, or among the variables
	// of Claude Code's settings. They are NAME=value entries.
	WrittenSecrets []string `mapstructure:"-"`
}

// BuiltinAgents lists the agents that need no table in the settings.
func BuiltinAgents() []string {
	return []string{"native", "copilot", "claude", "codex", "gemini", "opencode"}
}

// DefaultEffort leaves the effort to the provider.
const DefaultEffort = "default"

// Efforts lists the other efforts, lowest first.
func Efforts() []string { return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"} }

// Permissions holds the rules of every layer, so that a folder cannot drop one of the user's.
type Permissions struct {
	Allow []string `mapstructure:"allow" check:"rule"`
	Ask   []string `mapstructure:"ask" check:"restriction"`
	Deny  []string `mapstructure:"deny" check:"restriction"`
	// Borrowed are the allow rules of Claude Code's settings, which reach less far than ours.
	Borrowed []string `mapstructure:"-"`
	// Unguarded names its hooks that could block something there, and are not run here.
	Unguarded []string `mapstructure:"-"`
	// Granting is Folder.Granting, which a session adds.
	Granting []string `mapstructure:"-"`
}

// Provider is a server of models.
type Provider struct {
	// Like names the built-in provider of which this is another account or server.
	Like string `mapstructure:"like" oneof:"anthropic openai gemini openrouter ollama"`
	// API is what the server speaks.
	API     string `mapstructure:"api" oneof:"chat responses messages"`
	BaseURL string `mapstructure:"base_url" check:"url"`
	// APIKeyEnv names the variable that holds the key.
	APIKeyEnv string `mapstructure:"api_key_env" check:"variable"`
	// APIKeyCommand is a program, with its arguments, that prints the key.
	APIKeyCommand []string `mapstructure:"api_key_command"`
	// Headers are "Name: value" entries, which may hold ${VARIABLE}.
	Headers []string `mapstructure:"headers" check:"header"`
	Models  []Model  `mapstructure:"models"`
}

// Model tells what the catalogue does not know of a model.
type Model struct {
	ID            string `mapstructure:"id" required:"true"`
	ContextWindow int64  `mapstructure:"context_window"`
	MaxOutput     int64  `mapstructure:"max_output"`
	// Like names the listed model that this one is, as a deployment at Azure may have any name.
	Like  string `mapstructure:"like"`
	Price *Price `mapstructure:"price"`
}

// Like returns the listed model that a provider/model is, or that name itself if the settings give no other.
func (s Settings) Like(name string) string {
	provider, id, _ := strings.Cut(name, "/")
	for _, model := range s.Providers[provider].Models {
		if model.ID == id && model.Like != "" {
			return model.Like
		}
	}
	return name
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64 `mapstructure:"input" required:"true"`
	Output float64 `mapstructure:"output" required:"true"`
	// Cached is for input that is read from the provider's cache. Zero stands for the price of other input.
	Cached float64 `mapstructure:"cached"`
}

// Agent is a program that speaks ACP.
type Agent struct {
	Command []string `mapstructure:"command"`
	// Prefix runs the command elsewhere, as ssh does.
	Prefix []string `mapstructure:"prefix"`
	Model  string   `mapstructure:"model"`
	// Env holds NAME=value entries.
	Env []string `mapstructure:"env" check:"assignment"`
	// Sandbox is nil unless it is set. Use Confined.
	Sandbox *bool `mapstructure:"sandbox"`
	// ReportedCost lets the agent run under a cost limit, which then counts only what it reports.
	ReportedCost bool `mapstructure:"reported_cost"`
}

// Confined tells whether the agent's process runs in the sandbox, which is the default.
func (a Agent) Confined() bool { return a.Sandbox == nil || *a.Sandbox }

// MCPServer is a server of tools.
type MCPServer = mcpfile.Server

// Hook is a command that runs around the native agent's work. An incomplete
// one is skipped with a warning, and stops no turn.
type Hook struct {
	Event   string `mapstructure:"event"`
	Command string `mapstructure:"command"`
	// Tools holds patterns for the names of tools. None stands for all.
	Tools []string `mapstructure:"tools"`
	// Timeout is in seconds.
	Timeout int `mapstructure:"timeout"`
	// Dir is where Command runs, or "" for the session's folder.
	Dir string `mapstructure:"-"`
}

// UI is for the terminal client.
type UI struct {
	Theme string `mapstructure:"theme" oneof:"auto dark light"`
	// Notify tells whether to signal a turn that ends or waits.
	Notify bool `mapstructure:"notify"`
	// Keys maps an action to its keys.
	Keys map[string][]string `mapstructure:"keys"`
}
