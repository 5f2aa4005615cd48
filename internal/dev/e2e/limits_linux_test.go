package e2e_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

// hostCodex sets up the real Codex, with a scripted model.
func (w *world) hostCodex(replies ...scripted.Reply) *scripted.Server {
	programs := filepath.Join(testbed.Tools(), "agents", "node_modules", ".bin")
	w.t.Setenv("PATH", programs+":"+w.Env.Get("PATH"))
	testbed.Need(w.t, "codex-acp")
	w.Setenv("PATH", programs+":"+w.Env.Get("PATH"))
	w.Setenv("MOCK_KEY", "dummy")
	model := scripted.Serve(w.t, scripted.Config{Script: scripted.WithAsides("A title", func(request scripted.Request) scripted.Reply {
		_, step := request.Prompt()
		return replies[min(step, len(replies)-1)]
	})})
	w.Write(filepath.Join(w.Env.Home(), ".codex/config.toml"), fmt.Sprintf(`model = "mock"
		model_provider = "mock"
		check_for_update_on_startup = false
		web_search = "disabled"
		analytics.enabled = false
		feedback.enabled = false
		features = { plugins = false, apps = false }
		model_providers.mock = { name = "mock", base_url = %q, wire_api = "responses", env_key = "MOCK_KEY" }`, model.URL))
	return model
}

func TestATurnGoesFromTheNativeAgentToCodexAndBack(t *testing.T) {
	testbed.NeedSandbox(t)
	if !testbed.Offline(t) {
		return
	}
	w := &world{Bed: testbed.New(t), t: t}
	w.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	w.model = w.Model(scripted.List(writes("a"), limitOf("3600")))
	usedUp := scripted.Reply{Status: http.StatusTooManyRequests, Raw: `{"error": {"type": "usage_limit_reached", "plan_type": "plus"}}`}
	codex := w.hostCodex(scripted.Use("exec_command", scripted.Args{
		"cmd": "echo new > b", "sandbox_permissions": "require_escalated", "justification": "Write it",
	}), usedUp)
	spare := w.spare("mode = 'edit'", scripted.Use("shell", scripted.Args{"command": "cat a b > c"}), scripted.Say("done"))
	s := w.session()
	prompt := s.Send("count the zebras")
	first := s.AwaitApproval()
	s.Respond(first, state.Answer{OptionID: "switch:codex"})
	second := s.Await("the second limit", func(now state.Snapshot) bool {
		return len(now.Approvals) > 0 && now.Approvals[0].ID != first.ID || !now.Session.Working()
	})
	require.NotEmpty(t, second.Approvals, "%+v", second.Items)
	assert.Equal(t, "codex", second.Session.Agent)
	assert.Empty(t, second.Session.NoSandbox)
	s.Respond(second.Approvals[0], state.Answer{OptionID: "switch:spare/m"})
	assert.Equal(t, "done", lastItem(s.AwaitIdle(prompt)).Text)
	assert.Equal(t, "new\nnew\n", w.Read("c"))

	toCodex := fmt.Sprint(codex.Requests()[0].Messages)
	assert.Equal(t, 1, strings.Count(toCodex, "count the zebras"))
	assert.Contains(t, toCodex, "[write: ")
	toSpare := fmt.Sprint(spare.Requests()[0].Messages)
	assert.Equal(t, 1, strings.Count(toSpare, "count the zebras"))
	assert.Contains(t, toSpare, "echo new > b")

	undo := s.Send("/undo")
	preview := s.AwaitApproval()
	s.Respond(preview, state.Answer{OptionID: preview.Options[0].ID})
	s.AwaitIdle(undo)
	for _, name := range []string{"a", "b", "c"} {
		assert.NoFileExists(t, w.Path(name))
	}
}

func TestFallbackSkipsRealAgentsThatAreNotSignedIn(t *testing.T) {
	if !testbed.Offline(t) {
		return
	}
	w := &world{Bed: testbed.New(t), t: t}
	w.model = w.Model(scripted.List(limitOf("3600")))
	w.hostCodex()
	w.Setenv("MOCK_KEY", "")
	w.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	spare := w.spare("fallback = ['codex', 'claude', 'spare/m']", scripted.Say("done"))
	result := w.Run("run", "go")
	assert.Regexp(t, `(?s)Skipped codex: .*MOCK_KEY.*Skipped claude: .*sign in`, result.Stderr)
	require.Zero(t, result.Code)
	assert.Equal(t, "go", heard(spare)[0])
}

func TestAPromptThatStartsWithASlashReachesCodexMasked(t *testing.T) {
	if !testbed.Offline(t) {
		return
	}
	const password = "Zq8xk2Lm9vPw7RtY4"
	w := &world{Bed: testbed.New(t), t: t}
	codex := w.hostCodex(scripted.Say("done"))
	w.Write(".env", "DB_PASSWORD="+password)
	result := w.Run("run", "--agent", "codex", "/srv/app refuses "+password)
	require.Zero(t, result.Code, result.Stderr)
	for _, request := range codex.Requests() {
		assert.NotContains(t, string(request.Body), password)
		assert.Equal(t, 1, strings.Count(string(request.Body), "/srv/app refuses [secret: DB_PASSWORD]"))
	}
}

func TestCodexTakesOverYourCommandAndNotItsOwnOfThatName(t *testing.T) {
	if !testbed.Offline(t) {
		return
	}
	w := &world{Bed: testbed.New(t), t: t}
	w.model = w.Model(scripted.List(limitOf("3600")))
	codex := w.hostCodex(scripted.Say("done"))
	w.spare("fallback = ['codex']")
	w.Write(filepath.Join(w.Env.ConfigDir(), "commands", "review-branch.md"), "Count the $ARGUMENTS")
	result := w.Run("run", "/review-branch zebras")
	require.Zero(t, result.Code, result.Stderr)
	assert.Contains(t, string(codex.Requests()[0].Body), "Count the zebras")
	assert.NotContains(t, string(codex.Requests()[0].Body), "/review-branch zebras")
}
