package acp

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// answering has a model run one command, which writes an answer and also tries the person's own folder.
func answering(bed *testbed.Bed, shell func(string) scripted.Reply, answer string) scripted.Script {
	return scripted.WithAsides("A title", func(request scripted.Request) scripted.Reply {
		if slices.ContainsFunc(request.Messages, func(m scripted.Message) bool { return m.Role == "tool" }) {
			return scripted.Say("Done")
		}
		return shell("cat start > answer; echo " + answer + " >> answer; touch " + bed.Path("by-agent"))
	})
}

// enter sets a real agent up in a bed, and returns what the settings need for it.
func (a realAgent) enter(t *testing.T, bed *testbed.Bed, answer string) (config string) {
	origin := scripted.Serve(t, scripted.Config{Script: answering(bed, a.shell, answer)}).Origin
	for _, entry := range a.env {
		name, value, _ := strings.Cut(entry, "=")
		bed.Setenv(name, strings.ReplaceAll(value, "ORIGIN", origin))
	}
	for name, content := range a.files {
		bed.Write(filepath.Join(bed.Env.Home(), name), strings.ReplaceAll(content, "ORIGIN", origin))
	}
	return a.config + "\n"
}

func TestRealAgentsMakeAttempts(t *testing.T) {
	attemptsScene(t, map[string]string{"claude": "right", "codex": "wrong"}, "claude,codex,native")
}

// attemptsScene has hosted agents give these answers, and the native one the right one, in the sandbox and unasked.
func attemptsScene(t *testing.T, answers map[string]string, names string) {
	modules := realModules(t)
	testbed.NeedSandbox(t)
	t.Setenv("AGENTLS_TEST_BINARY", testbed.Binary(t))
	if !testbed.Offline(t) {
		return
	}
	bed := testbed.New(t)
	bed.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
	opencode := filepath.Join(modules, "opencode-linux-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1), "bin")
	bed.Setenv("PATH", opencode+":"+filepath.Join(modules, ".bin")+":"+bed.Env.Get("PATH"))
	config := []string{
		"try.check = 'touch report " + bed.Path("by-check") + "; grep -q uncommitted answer && grep right answer'",
	}
	for _, agent := range realAgents() {
		if answer, takesPart := answers[agent.id]; takesPart {
			config = append(config, agent.enter(t, bed, answer))
		}
	}
	bed.Model(answering(bed, func(line string) scripted.Reply {
		return scripted.Use("shell", scripted.Args{"command": line})
	}, "right"))
	bed.Configure(strings.Join(config, "\n"))
	git := exec.Command("sh", "-c", "git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first")
	git.Dir, git.Env = bed.Dir, bed.Env
	require.NoError(t, git.Run())
	bed.Write("start", "uncommitted\n")

	assert.Contains(t, bed.Run("run", "--try", names, "--max-cost=1", "answer").Stderr, "nothing was started")

	result := bed.Run("run", "--try", names, "--json", "answer")
	require.Zero(t, result.Code, "%+v", result)
	var tried struct {
		SessionID string
		Attempts  []struct {
			Name, State, Diff string
			Passed            *bool
			Files             int
		}
	}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &tried))
	require.Len(t, tried.Attempts, len(answers)+1)
	for _, attempt := range tried.Attempts {
		assert.Equal(t, "ready", attempt.State, result.Stdout)
		assert.Equal(t, new(answers[attempt.Name] != "wrong"), attempt.Passed, attempt.Name)
		assert.Equal(t, 1, attempt.Files, attempt.Diff)
	}
	for _, name := range []string{"answer", "by-agent", "by-check"} {
		assert.NoFileExists(t, bed.Path(name))
	}
	assert.Zero(t, bed.Run("run", "--session", tried.SessionID, "/try land 1").Code)
	assert.Equal(t, "uncommitted\nright\n", bed.Read("answer"))
	assert.Contains(t, bed.Run("run", "--session", tried.SessionID, "/try discard").Stdout, "native; /recover has")
}
