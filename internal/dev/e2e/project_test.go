//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func readFile(path string) scripted.Reply { return scripted.Use("read", scripted.Args{"path": path}) }

// commitAll makes the workspace a repository.
func (w *world) commitAll() {
	testbed.Need(w.t, "git")
	cmd := exec.Command("sh", "-ec", "git init -q; git add -A; git -c user.name=a -c user.email=a@b commit -qm first")
	cmd.Dir, cmd.Env = w.Dir, w.Env
	output, err := cmd.CombinedOutput()
	require.NoError(w.t, err, "%s", output)
}

func (w *world) assertNeverSent(text string) {
	w.t.Helper()
	for _, request := range w.model.Requests() {
		assert.NotContains(w.t, string(request.Body), text)
	}
}

func TestClaudeCodesDenyRulesHoldWithoutTrust(t *testing.T) {
	w := newWorld(t, readFile("plans"), say("one"), shell("git push"), say("two"))
	w.Write("plans", "dummy-secret")
	w.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./plans)", "Agent(Explore)"]}}`)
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
	for _, shown := range []string{config.Stdout, doctor.Stdout, listed} {
		assert.Regexp(t, `work/\.claude/settings\.json.*Read\(\./plans\)`, shown)
		assert.Regexp(t, `home/\.claude/settings\.json.*Bash\(git push:\*\)`, shown)
	}
	for _, shown := range []string{warnings, config.Stderr, doctor.Stdout, listed} {
		assert.Contains(t, shown, `skipping the deny rule "Agent(Explore)"`)
		assert.Contains(t, shown, "settings.local.json: line 1 is not valid JSON")
	}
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
	assert.Contains(t, w.Run("doctor").Stdout, "ignoring "+top+"/.agentls/config.toml")
	assert.NoFileExists(t, top+"/hooked")
	assert.NoFileExists(t, top+"/served")

	assert.Contains(t, w.Run("trust").Stdout, "Trusted "+top+"/.mcp.json")
	s.Await("the warning to go", func(now state.Snapshot) bool { return len(now.Session.Warnings) == 0 })
	s.Turn("write")
	assert.Equal(t, "x", w.Read("made"))
	assert.FileExists(t, top+"/hooked")
	assert.FileExists(t, top+"/served")
	assert.Regexp(t, `mcp\.db\.command.*work/\.mcp\.json`, w.Run("config").Stdout)
	assert.NotContains(t, w.Run("doctor").Stdout, "ignoring")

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
