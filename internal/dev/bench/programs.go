//go:build linux

package main

import (
	"strings"
	"time"

	"agentls/internal/dev/bench/report"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/slips"
)

// program is one that is measured. Each has its default settings, but for the model and its calls home.
type program struct {
	name  string
	setup func(site) setup
	// read is the call that makes it read a file.
	read func(path string) scripted.Call
	// clear is the key that empties its line.
	clear string
	// pause comes before each reply with read calls, outside the time that is measured.
	pause time.Duration
	// unable gives, by scenario, the reason why it cannot take part.
	unable map[string]string
	// dialect is set for one that gets the slips, and headless are its arguments for one turn that may edit.
	dialect  *slips.Dialect
	headless []string
}

func programs() []program {
	const (
		ctrlU  = "\x15"
		absent = "it has no such prompt by default"
		modal  = "its dialog takes the keyboard from the composer"
	)
	use := func(tool, parameter, prefix string) func(string) scripted.Call {
		return func(path string) scripted.Call {
			return scripted.NewCall(tool, scripted.Args{parameter: prefix + path})
		}
	}
	cannot := func(approval, question string) map[string]string {
		return map[string]string{report.Approval: approval, report.Question: question}
	}
	return []program{
		{name: report.Floor, setup: echo, clear: "\x1b[2J\x1b[H"},
		{name: report.Ours, setup: agentls, clear: ctrlU, read: use("read", "path", ""),
			dialect: &slips.Agentls, headless: strings.Fields("run --mode auto")},
		{name: "pi", setup: pi, clear: ctrlU, read: use("read", "path", ""), unable: cannot(absent, absent),
			dialect: &slips.Pi, headless: strings.Fields("--print")},
		{name: "opencode", setup: opencode, clear: ctrlU, read: use("read", "filePath", ""),
			unable:  cannot(modal, modal),
			dialect: &slips.Opencode, headless: strings.Fields("run")},
		{name: "codex", setup: codex, clear: ctrlU, read: use("exec_command", "cmd", "cat "),
			unable:  cannot(modal, absent),
			dialect: &slips.Codex, headless: strings.Fields("exec --skip-git-repo-check --sandbox workspace-write")},
		// Against a model that answers at once, Crush loses screen updates and leaves spinners running.
		{name: report.Crush, setup: crush, clear: ctrlU, read: use("view", "file_path", ""),
			unable: cannot(modal, absent), pause: 100 * time.Millisecond},
	}
}

func echo(site) setup {
	return setup{command: []string{"/bin/sh", "-c", "stty raw && exec cat"}}
}

func agentls(s site) setup {
	return setup{
		command: []string{s.agentls},
		env:     []string{"BENCH_API_KEY=dummy"},
		files: map[string]string{"config/agentls/config.toml": `model = "bench/bench"
[providers.bench]
base_url = "$URL"
api_key_env = "BENCH_API_KEY"
[[providers.bench.models]]
id = "bench"
context_window = 1000000
max_output = 32000
`},
	}
}

func pi(s site) setup {
	script := s.peer("npm/node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js")
	return setup{
		command: []string{s.peer("conda/bin/node"), script},
		env:     []string{"PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1"},
		files: map[string]string{
			"home/.pi/agent/settings.json": `{"defaultProvider": "bench", "defaultModel": "bench",
				"enableAnalytics": false}`,
			"home/.pi/agent/models.json": `{"providers": {"bench": {
				"baseUrl": "$URL", "api": "openai-completions", "apiKey": "dummy",
				"models": [{"id": "bench", "contextWindow": 1000000, "maxTokens": 32000}]}}}`,
		},
	}
}

func opencode(s site) setup {
	return setup{
		command: []string{s.peer("npm/node_modules/opencode-linux-*64/bin/opencode")},
		env: []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		},
		files: map[string]string{
			"config/opencode/opencode.json": `{"model": "bench/bench", "small_model": "bench/bench",
				"enabled_providers": ["bench"], "autoupdate": false, "share": "disabled",
				"provider": {"bench": {"npm": "@ai-sdk/openai-compatible",
					"options": {"baseURL": "$URL", "apiKey": "dummy"},
					"models": {"bench": {"limit": {"context": 1000000, "output": 32000}}}}}}`,
			// These two keep it from installing its plugin package.
			"config/opencode/node_modules/.keep": "",
			"config/opencode/package-lock.json":  `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`,
		},
	}
}

func codex(s site) setup {
	return setup{
		command: []string{s.peer("npm/node_modules/@openai/codex-linux-*/vendor/*/bin/codex")},
		env:     []string{"BENCH_API_KEY=dummy"},
		files: map[string]string{
			"home/.codex/app-server-daemon/settings.json": `{"updater": {"autoUpdateEnabled": false}}`,
			"home/.codex/config.toml": `model = "bench"
model_provider = "bench"
model_context_window = 1000000
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
# Its sandbox makes a .git in each folder that it may write, and leaves it there if it is killed.
sandbox_workspace_write.exclude_slash_tmp = true
[features]
apps = false
plugins = false
remote_plugin = false
daemon_updates = false
in_app_updates = false
api_key_model_discovery = false
[model_providers.bench]
name = "bench"
base_url = "$URL"
env_key = "BENCH_API_KEY"
wire_api = "responses"
[projects."$ROOT/project"]
trust_level = "trusted"
`,
		},
	}
}

func crush(s site) setup {
	return setup{
		command: []string{s.peer("conda/bin/crush")},
		env:     []string{"CRUSH_DISABLE_METRICS=1", "CRUSH_DISABLE_PROVIDER_AUTO_UPDATE=1"},
		files: map[string]string{
			"config/crush/crush.json": `{"options": {"disable_metrics": true,
					"disable_provider_auto_update": true, "disable_default_providers": true},
				"models": {"large": {"provider": "bench", "model": "bench"},
					"small": {"provider": "bench", "model": "bench"}},
				"providers": {"bench": {"type": "openai-compat", "base_url": "$URL", "api_key": "dummy",
					"models": [{"id": "bench", "name": "bench", "context_window": 1000000,
						"default_max_tokens": 32000}]}}}`,
			"project/.crush/init": "", // Its question about setting the project up counts as answered.
		},
	}
}
