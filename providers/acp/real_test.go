package acp

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/cut"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

// realAgent is how one is kept offline, and what its model must call. ORIGIN stands for the scripted model's origin.
type realAgent struct {
	id, config string
	// replaces tells that its write replaces a file that exists.
	replaces bool
	// key is the variable of its own key, and settings is its file of those.
	key, settings string
	read          func(path string) scripted.Reply
	env           []string
	files         map[string]string
	shell         func(command string) scripted.Reply
	write         func(path, content string) scripted.Reply
}

func shellTool(name string) func(string) scripted.Reply {
	return func(command string) scripted.Reply {
		return scripted.Use(name, scripted.Args{"command": command, "description": "Run it"})
	}
}

func writeTool(name, pathField, contentField string) func(string, string) scripted.Reply {
	return func(path, content string) scripted.Reply {
		return scripted.Use(name, scripted.Args{pathField: path, contentField: content})
	}
}

func readTool(name, pathField string) func(string) scripted.Reply {
	return func(path string) scripted.Reply { return scripted.Use(name, scripted.Args{pathField: path}) }
}

func realAgents() []realAgent {
	return []realAgent{{
		id: "copilot", key: "COPILOT_PROVIDER_API_KEY", settings: ".copilot/settings.json", files: map[string]string{".copilot/settings.json": "{}"},
		read: readTool("view", "path"), shell: shellTool("bash"), write: writeTool("create", "path", "file_text"),
		env: []string{
			"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL=ORIGIN/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=gpt-4.1",
		},
	}, {
		id: "claude", key: "ANTHROPIC_API_KEY", settings: ".claude/settings.json", files: map[string]string{".claude/settings.json": "{}"},
		replaces: true, read: readTool("Read", "file_path"), shell: shellTool("Bash"), write: writeTool("Write", "file_path", "content"),
		env: []string{
			"ANTHROPIC_BASE_URL=ORIGIN", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "CLAUDECODE=1",
			"DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1", "ENABLE_TOOL_SEARCH=false", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false",
		},
	}, {
		id: "codex", key: "MOCK_KEY", settings: ".codex/config.toml", env: []string{"MOCK_KEY=dummy", "NO_BROWSER=1"},
		// It runs this without asking, in a sandbox of its own.
		read: func(path string) scripted.Reply {
			return scripted.Use("exec_command", scripted.Args{"cmd": "cat " + path})
		},
		shell: func(command string) scripted.Reply {
			return scripted.Use("exec_command", scripted.Args{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Run it"})
		},
		write: func(path, content string) scripted.Reply {
			return scripted.Use("exec_command", scripted.Args{"cmd": "apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + path + "\n+" + content + "*** End Patch\nEND"})
		},
		files: map[string]string{".codex/config.toml": `model = "mock"
			model_provider = "mock"
			check_for_update_on_startup = false
			web_search = "disabled"
			analytics.enabled = false
			feedback.enabled = false
			sandbox_workspace_write.exclude_slash_tmp = true
			features = { plugins = false, apps = false }
			model_providers.mock = { name = "mock", base_url = "ORIGIN/v1", wire_api = "responses", env_key = "MOCK_KEY" }`},
	}, {
		id: "gemini", key: "GEMINI_API_KEY", settings: ".gemini/settings.json", replaces: true, read: readTool("read_file", "file_path"),
		shell: shellTool("run_shell_command"), write: writeTool("write_file", "file_path", "content"),
		config: "agents.gemini.model = 'gemini-2.5-flash'",
		env:    []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=ORIGIN", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		files: map[string]string{".gemini/settings.json": `{"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}, "security": {"auth": {"selectedType": "gemini-api-key"}}}`},
	}, {
		id: "opencode", key: "MOCK_TOKEN", settings: ".config/opencode/opencode.json", files: map[string]string{
			".config/opencode/opencode.json": `{"$schema": "https://opencode.ai/config.json"}`,
		},
		replaces: true, read: readTool("read", "filePath"), shell: shellTool("bash"), write: writeTool("write", "filePath", "content"),
		env: []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1", "OPENCODE_PURE=1", "npm_config_offline=true", "MOCK_TOKEN=dummy",
			`OPENCODE_CONFIG_CONTENT={"model": "mock/m", "share": "disabled", "enabled_providers": ["mock"], "provider": {"mock":
				{"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "ORIGIN/v1", "apiKey": "{env:MOCK_TOKEN}"}, "models": {"m": {}}}}}`,
		},
	}}
}

func realModules(t testing.TB) string {
	modules := filepath.Join(testbed.Tools(), "agents", "node_modules")
	if _, err := os.Stat(modules); err != nil {
		testbed.Missing(t, t.Name())
	}
	return modules
}

// install makes it the rig's agent, with its model at origin.
func (a realAgent) install(r *rig, modules, origin string, config ...string) {
	// OpenCode's launcher is made by an install script, which is not run.
	opencode := filepath.Join(modules, "opencode-linux-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1), "bin")
	r.env = r.env.With("PATH", opencode+":"+filepath.Join(modules, ".bin")+":"+os.Getenv("PATH"))
	for _, entry := range a.env {
		name, value, _ := strings.Cut(entry, "=")
		r.env = r.env.With(name, strings.ReplaceAll(value, "ORIGIN", origin))
	}
	for name, content := range a.files {
		r.write(filepath.Join(r.home, name), strings.ReplaceAll(content, "ORIGIN", origin))
	}
	r.configure("agent = '" + a.id + "'\n" + a.config + "\n" + strings.Join(config, "\n"))
}

// serve installs it with a model that follows a script.
func (a realAgent) serve(r *rig, script scripted.Script) *scripted.Server {
	model := scripted.Serve(r.t, scripted.Config{Script: scripted.WithAsides("A title", script)})
	a.install(r, realModules(r.t), model.Origin)
	return model
}

// eachReal runs a test offline for the agents with these ids, or for all.
func eachReal(t *testing.T, ids []string, test func(t *testing.T, r *rig, agent realAgent)) {
	for _, agent := range realAgents() {
		if ids != nil && !slices.Contains(ids, agent.id) {
			continue
		}
		t.Run(agent.id, func(t *testing.T) {
			realModules(t)
			if testbed.Offline(t) {
				test(t, newRig(t), agent)
			}
		})
	}
}

func TestRealAgents(t *testing.T) {
	eachReal(t, nil, func(t *testing.T, r *rig, agent realAgent) {
		exercise(t, r, agent.serve(r, agent.script(r)))
		if agent.replaces {
			overwrite(t, r)
		}
	})
}

// script acts on the latest prompt that has a "do:" in it, and then says the result.
func (a realAgent) script(r *rig) scripted.Script {
	return func(request scripted.Request) scripted.Reply {
		for _, message := range slices.Backward(request.Messages) {
			if message.Role == "tool" {
				return scripted.Say("Result: " + message.Text)
			}
			at := strings.LastIndex(message.Text, "do:")
			if at < 0 || message.Role != "user" {
				continue
			}
			switch verb, rest, _ := strings.Cut(cut.FirstLine(message.Text[at+3:]), " "); verb {
			case "run":
				return a.shell(rest)
			case "write":
				return a.write(r.path(rest), "written\n")
			case "read":
				if !filepath.IsAbs(rest) {
					rest = r.path(rest)
				}
				return a.read(rest)
			case "outside":
				server, command, _ := strings.Cut(rest, " ")
				return useOurs(request, server, "shell", scripted.Args{"command": command, "outside": true})
			case "ask":
				return useOurs(request, rest, "request_user_input", scripted.Args{"question": "Which?", "choices": []string{"tea", "coffee"}})
			case "propose":
				return useOurs(request, rest, "run_command_in_current_shell", scripted.Args{"summary": "List", "command": "make"})
			default:
				return scripted.Say("Said " + rest)
			}
		}
		return scripted.Say("Nothing to do")
	}
}

func useOurs(request scripted.Request, server, tool string, args scripted.Args) scripted.Reply {
	reply := scripted.Use(tool, args)
	if i := slices.IndexFunc(request.Tools, func(name string) bool {
		return strings.Contains(name, server) && strings.HasSuffix(name, tool) && !strings.HasSuffix(name, "current_"+tool)
	}); i >= 0 {
		reply.Calls[0].Name = request.Tools[i]
	} else {
		reply.Calls[0].Namespace = "mcp__" + server
	}
	return reply
}

func toolsOf(items []state.Item) []state.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item state.Item) bool { return item.Kind != state.ItemTool })
}

func exercise(t *testing.T, r *rig, model *scripted.Server) {
	w := r.open()
	defer func() {
		if t.Failed() {
			t.Log(w)
		}
	}()
	require.Contains(t, w.turn("do:say hello"), "Said hello")

	w.send("do:run touch allowed")
	assert.Equal(t, "touch allowed", w.answer(state.OptionAllow).Command)
	if ran := toolsOf(w.finish()); assert.Len(t, ran, 1) {
		assert.Equal(t, state.ItemDone, ran[0].Status)
	}
	assert.FileExists(t, r.path("allowed"))

	w.send("do:run touch denied")
	w.answer(state.OptionDeny)
	w.finish()
	assert.NoFileExists(t, r.path("denied"))

	w.send("do:run touch cancelled")
	w.approval()
	w.Cancel()
	assert.Contains(t, textOf(w.finish(), state.ItemNotice), "Cancelled")
	assert.NoFileExists(t, r.path("cancelled"))

	w.send("do:write new.txt")
	if approval := w.answer(state.OptionAllow); assert.Len(t, approval.Diffs, 1) {
		assert.Equal(t, "Create new.txt", approval.Title)
		assert.Contains(t, approval.Diffs[0].Patch, "+written")
	}
	assert.Len(t, toolsOf(w.finish()), 1)
	assert.Equal(t, "written\n", r.read("new.txt"))

	ask := func() {
		w.send("do:ask agentls" + w.ID()[:6])
		require.Equal(t, "Which?", w.approval().Title, "the agent's own permission must not come first")
		w.answer("2")
		items := w.finish()
		assert.Contains(t, textOf(items, state.ItemAssistant), "coffee")
		assert.Len(t, toolsOf(items), 1)
	}
	ask()
	r.giveTerminal(w, "the terminal")
	w.send("do:propose agentls" + w.ID()[:6])
	assert.Equal(t, state.ApprovalTerminal, w.answer(state.OptionRun).Kind)
	items := w.finish()
	assert.Contains(t, textOf(items, state.ItemAssistant), "the terminal ran make")
	assert.Len(t, toolsOf(items), 1)
	r.manager.Terminals.CloseAll(w.client)

	r.restart()
	w = r.attach(w.ID())
	before := len(w.view.Items)
	assert.Contains(t, w.turn("do:say again"), "Said again")
	assert.NotContains(t, textOf(w.view.Items[before:]), "hello", "the replay must not show")
	last := slices.DeleteFunc(model.Requests(), func(r scripted.Request) bool { return len(r.Tools) == 0 })
	assert.Contains(t, string(last[len(last)-1].Body), "Said hello", "the agent must remember")
	assert.NotContains(t, string(last[len(last)-1].Body), "conversation so far", "and not by a handover")
	ask()

	w.send("do:run mv new.txt moved.txt")
	w.answer(state.OptionAllow)
	w.finish()
	require.FileExists(t, r.path("moved.txt"))
	w.send("/undo")
	w.answer(state.OptionAllow)
	assert.Contains(t, textOf(w.finish(), state.ItemNotice), "Restored: new.txt (uncertain)\nRemoved: moved.txt (uncertain)")
	assert.Equal(t, "written\n", r.read("new.txt"))
}

func overwrite(t *testing.T, r *rig) {
	r.write(r.path("old.txt"), "one\n")
	w := r.open()
	w.send("/mode edit")
	w.turn("do:read old.txt")
	r.write(r.path("old.txt"), "one\nsaved\n")
	w.turn("do:write old.txt")
	assert.Equal(t, "one\nsaved\n", r.read("old.txt"), "%v", w)

	w.turn("do:read old.txt")
	w.turn("do:write old.txt")
	assert.Equal(t, "written\n", r.read("old.txt"), "%v", w)
}
