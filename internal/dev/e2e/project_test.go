//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func (w *world) assertNeverSent(text string) {
	w.t.Helper()
	for _, request := range w.model.Requests() {
		assert.NotContains(w.t, string(request.Body), text)
	}
}

func TestClaudeCodesDenyRulesHoldWithoutTrust(t *testing.T) {
	w := newWorld(t, readFile("plans"), say("one"), shell("git push"), say("two"))
	w.Write("plans", "dummy-secret")
	w.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./plans)", "Agent(model:opus)"]}}`)
	w.Write(".claude/settings.local.json", "{")
	w.Write(w.Root+"/home/.claude/settings.json", `{"permissions": {"deny": ["Bash(git push:*)"]}}`)
	s := w.session("--mode", "auto")
	s.Turn("read")
	assert.Contains(t, w.told(), "denied by the rule read(**/plans)")
	warnings := fmt.Sprint(s.Turn("push").Session.Warnings)
	assert.Contains(t, w.told(), "denied by the rule shell(git push *)")
	w.assertNeverSent("dummy-secret")

	config, doctor, listed := w.Run("config"), w.Run("doctor"), last(s.Turn("/permissions")).Text
	assert.Zero(t, doctor.Code, doctor.Stdout)
	assert.Regexp(t, `in use: \S+home/\.claude/settings\.json: 1 deny`, doctor.Stdout)
	assert.Regexp(t, `broken: \S+settings\.local\.json: line 1 is not valid JSON`, doctor.Stdout)
	assert.Contains(t, doctor.Stdout, "Agent(model:opus)")
	for _, shown := range []string{config.Stdout, listed} {
		assert.Regexp(t, `work/\.claude/settings\.json.*Read\(\./plans\)`, shown)
		assert.Regexp(t, `home/\.claude/settings\.json.*Bash\(git push:\*\)`, shown)
	}
	for _, shown := range []string{warnings, config.Stderr, listed} {
		assert.Contains(t, shown, `skipping the deny rule "Agent(model:opus)"`)
		assert.Contains(t, shown, "settings.local.json: line 1 is not valid JSON")
	}
}

func TestAnAgentCannotWriteItselfARuleOfClaudeCodes(t *testing.T) {
	const more = `{"permissions": {"allow": ["Bash"]}}`
	w := newWorld(t, readFile("dotfiles/claude.json"), write("dotfiles/claude.json", more), say("one"))
	rules := []string{"Edit"}
	for i := range 200 {
		rules = append(rules, fmt.Sprintf("Bash(make goal%d:*)", i))
	}
	text, err := json.Marshal(map[string]any{"permissions": map[string]any{"allow": rules}})
	require.NoError(t, err)
	w.Write("dotfiles/claude.json", string(text))
	require.NoError(t, os.MkdirAll(w.Root+"/home/.claude", 0o700))
	require.NoError(t, os.Symlink(w.Root+"/work/dotfiles/claude.json", w.Root+"/home/.claude/settings.json"))
	w.Run("run", "--mode", "edit", "go")
	assert.Equal(t, string(text), w.Read("dotfiles/claude.json"))
	assert.Contains(t, w.told(), "denied")

	s := w.session()
	assert.Empty(t, s.State().Session.Warnings)
	listed := last(s.Turn("/permissions")).Text
	assert.Regexp(t, `from \S+/home/.claude/settings.json: Edit, Bash\(make goal0:\*\), .* and 19\d more`, listed)
	assert.Less(t, len(listed), 500)
	assert.Contains(t, last(s.Turn("/permissions all")).Text, "\n    Bash(make goal199:*)")
}

func TestAnAgentCannotWriteWhatCountsWithoutTrust(t *testing.T) {
	protected := []string{
		".config/Code/User/mcp.json", ".vscode-server/data/User/mcp.json", "moved/config.toml", "moved/agents/a.toml",
		".config/Code/User/prompts/a.agent.md",
		".copilot/agents/a.md", "dotfiles/cursor.json", "dotfiles/agentls.toml", "dotfiles/reviewer.md", "server.vars",
	}
	var replies []scripted.Reply
	for _, name := range append(protected, "notes.txt") {
		replies = append(replies, readFile(name), write(name, "changed"), say("done"))
	}
	w := newWorld(t, replies...)
	w.Dir = w.Env.Home()
	w.Setenv("PWD", w.Dir)
	w.Setenv("XDG_CONFIG_HOME", w.Path(".config"))
	w.Setenv("CODEX_HOME", w.Path("moved"))
	for link, target := range map[string]string{
		".cursor/mcp.json": "cursor.json", ".config/agentls/config.toml": "agentls.toml", ".claude/agents/r.md": "reviewer.md",
	} {
		w.Write("dotfiles/"+target, "")
		require.NoError(t, os.MkdirAll(filepath.Dir(w.Path(link)), 0o700))
		require.NoError(t, os.Symlink(w.Path("dotfiles/"+target), w.Path(link)))
	}
	w.Write("dotfiles/cursor.json", `{"mcpServers": {"a": {"command": "true", "envFile": "~/server.vars"}}}`)
	for _, name := range protected {
		w.Run("run", "--mode", "edit", "go")
		content, _ := os.ReadFile(w.Path(name))
		assert.NotEqual(t, "changed", string(content), name)
	}
	w.Run("run", "--mode", "edit", "go")
	assert.Equal(t, "changed", w.Read("notes.txt"))
}

func TestARepositorysSettingsHoldInItsSubfolders(t *testing.T) {
	w := newWorld(t, readFile("plans"), say("one"), write("made", "x"), say("two"), readFile("plans"), say("three"))
	w.Write("sub/plans", "dummy-secret")
	w.Write(".agentls/config.toml", `permissions = {deny = ["read(sub/plans)"], allow = ["edit(sub/made)"]}
hooks.mark = {event = "turn_end", command = "touch hooked"}`)
	w.Write(".mcp.json", `{"mcpServers": {"db": {"command": "sh", "args": ["-c", "touch served"]}}}`)
	w.commitAll()
	top := w.Dir
	w.Dir = w.Path("sub")
	w.Setenv("PWD", w.Dir)

	s := w.session()
	untrusted := s.Turn("read").Session.Warnings
	require.Len(t, untrusted, 1)
	assert.Equal(t, problem.Untrusted, untrusted[0].Reason)
	assert.Contains(t, w.told(), "denied by the rule")
	assert.Contains(t, w.Run("doctor").Stdout, "waiting for trust: "+top+"/.agentls/config.toml")
	assert.NoFileExists(t, top+"/hooked")
	assert.NoFileExists(t, top+"/served")

	assert.Contains(t, w.Run("trust").Stdout, "Trusted "+top+"/.mcp.json")
	s.Await("the warning to go", func(now state.Snapshot) bool { return len(now.Session.Warnings) == 0 })
	s.Turn("write")
	assert.Equal(t, "x", w.Read("made"))
	assert.FileExists(t, top+"/hooked")
	assert.FileExists(t, top+"/served")
	assert.Regexp(t, `mcp\.db\.command.*work/\.mcp\.json`, w.Run("config").Stdout)
	assert.NotContains(t, w.Run("doctor").Stdout, "waiting")

	assert.Equal(t, "three\n", w.Run("run", "--worktree", "--mode", "auto", "read the copy").Stdout)
	assert.Contains(t, w.told(), "denied by the rule")
	w.assertNeverSent("dummy-secret")
}

func TestAnAlwaysRuleHoldsBelowItsFolderAndIsRevokedThere(t *testing.T) {
	w := newWorld(t, write("sub/a", "1"), say("one"), write("a", "2"), say("two"))
	w.Write("sub/keep", "")
	w.commitAll()
	top := w.session()
	sent := top.Send("write")
	top.Respond(top.AwaitApproval(), state.Answer{OptionID: state.OptionAllowAlways})
	top.AwaitIdle(sent)

	sub := top.Editor.NewSession(api.NewParams{Cwd: w.Path("sub")})
	sub.Turn("/permissions")
	rule := "edit(" + w.Path("sub/a") + ")"
	assert.Contains(t, last(sub.State()).Text, rule)
	require.NoError(t, os.Remove(w.Path("sub/a")))
	sub.Turn("write")
	assert.Equal(t, "2", w.Read("sub/a"))
	sub.Turn("/permissions revoke " + rule)
	assert.Contains(t, last(top.Turn("/permissions")).Text, "No rules")
}

func TestARepositorysRulesHideFilesFromASubfoldersSandbox(t *testing.T) {
	testbed.NeedSandbox(t)
	w := newWorld(t, shell("touch made; grep -rh dummy .. --exclude-dir=.git"), say("done"))
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	w.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./plans)"]}}`)
	w.Write("plans", "dummy-secret")
	w.Write("sub/Plans", "dummy-secret")
	w.Write("open", "dummy-open")
	w.commitAll()
	s := w.Editor("--mode", "edit").NewSession(api.NewParams{Cwd: w.Path("sub")})
	s.Turn("look")
	assert.Contains(t, w.told(), "dummy-open")
	w.assertNeverSent("dummy-secret")
}
