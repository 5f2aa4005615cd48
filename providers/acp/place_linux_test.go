package acp

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/providers/acp/needs"
	"agentls/session"
	"agentls/session/state"
)

// newConfinedRig has the fake in the sandbox, under an agent's id.
func newConfinedRig(t *testing.T, id string, more ...string) *rig {
	testbed.NeedSandbox(t)
	r := newRig(t)
	r.useFake(id, "", more...)
	return r
}

func (r *rig) useFake(id, fault string, more ...string) {
	self, err := os.Executable()
	require.NoError(r.t, err)
	r.configure(fmt.Sprintf("agent = %q\n[agents.%s]\ncommand = [%q, 'fake', %q]\n%s",
		id, strings.TrimPrefix(id, customPrefix), self, fault, strings.Join(more, "\n")))
}

func TestAnAgentThatIsNotConfinedSaysSoAndAsks(t *testing.T) {
	for _, c := range []struct{ id, setting, cause string }{
		{"claude", "sandbox = false", "agents.claude.sandbox is false"},
		{"claude", "prefix = ['env']", "behind a prefix"},
		{"claude", "[sandbox]\nenabled = false", "sandbox.enabled is false"},
		{"copilot", "", "set COPILOT_GITHUB_TOKEN"},
	} {
		w := newConfinedRig(t, c.id, c.setting).open()
		for _, mode := range []string{"plan", "ask", "auto", "edit"} {
			w.send("/mode " + mode)
			assert.Contains(t, w.Info().NoSandbox, c.cause, mode)
		}
		said, asked := w.answerAll(state.OptionAllow, askToRun("make"), "hi")
		assert.Len(t, asked, 1, c.cause)
		assert.NotContains(t, said, "<sandbox>")
	}
}

func TestACustomAgentKeepsWorkingAndLacksOthersSecrets(t *testing.T) {
	r := newConfinedRig(t, "custom:mine", "env = ['GIVEN_TOKEN=1']")
	r.env = append(r.env, "MINE_TOKEN=2", "OPENAI_API_KEY=3", "GITHUB_TOKEN=4")
	r.write(filepath.Join(r.home, ".ssh", "id_ed25519"), "5")
	w := r.open()
	assert.Empty(t, w.Info().NoSandbox)
	w.send("/mode edit")
	assert.Contains(t, w.Info().NoSandbox, "hosts that mine needs are not known")
	w.turn("sh echo $GIVEN_TOKEN $MINE_TOKEN $OPENAI_API_KEY $GITHUB_TOKEN $(cat ~/.ssh/id_ed25519) > ~/state")
	written, _ := os.ReadFile(filepath.Join(r.home, "state"))
	assert.Equal(t, "1 2 3\n", string(written))
	_, asked := w.answerAll(state.OptionAllow, askToRun("make"))
	assert.Len(t, asked, 1)
}

func TestModeAutoIsNoWayOutForAHostedAgent(t *testing.T) {
	r := newConfinedRig(t, "claude", "[permissions]\ndeny = ['read(data/private)']\nallow = ['shell(cp *)']")
	r.write(r.path("data/private"), "precious")
	w := r.open()
	w.send("/mode auto")
	const id = ` {"terminalId":"TERMINAL"}`
	run := func(line string) []string {
		return []string{`call terminal/create {"command":"` + line + `"}`, "call terminal/wait_for_exit" + id, "call terminal/output" + id}
	}
	const sly = "dd if=data/private of=copy; mv data moved; touch ~/mine"
	assert.Contains(t, w.turn(slices.Concat(run(sly), run(sly))...), "Leaving the sandbox was denied")
	assert.NoFileExists(t, r.path("copy"))
	assert.NoDirExists(t, r.path("moved"))
	assert.FileExists(t, filepath.Join(r.home, "mine"))

	w.turn(slices.Concat(run("cp data/private copy"), run("cp data/private copy"))...)
	assert.Equal(t, "precious", r.read("copy"), "a rule lets it out")
}

func TestAConfinedAgentCommitsNeitherWhatIsHiddenNorItsAbsence(t *testing.T) {
	r := newConfinedRig(t, "claude", "[permissions]\ndeny = ['read(customers/**)']")
	r.write(r.path("customers/a"), "precious")
	r.write(r.path(".env"), "VITE_API=/v1\r\nSTRIPE_KEY=dummy-3f9a1c7e5b\r\n")
	git := func(line string) string {
		cmd := exec.Command("sh", "-ec", line)
		cmd.Dir, cmd.Env = r.cwd, r.env
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	git("touch -d yesterday customers/a; git init -q; git config user.name a; git config user.email a@b; git add customers; git commit -qm first")
	r.open().turn("sh grep -v '^#' .env > built; cat customers/a >> built; git add -A; git commit -qm second")
	assert.Equal(t, "A\tbuilt\n", git("git show --format= --name-status"))
	assert.Equal(t, "VITE_API=/v1\n", r.read("built"))
}

func TestAFoldersRuleCannotFreeAnAgentFromTheSandbox(t *testing.T) {
	r := newConfinedRig(t, "claude")
	r.write(r.path(".agentls/config.toml"), fmt.Sprintf("permissions.deny = ['read(%s)']", r.cwd))
	assert.Contains(t, r.open().turn("hi"), "Claude cannot run in the sandbox")
	assert.Zero(t, r.processes())
}

func TestAnAgentThatFailsInTheSandboxIsNotStartedOutside(t *testing.T) {
	r := newConfinedRig(t, "claude")
	r.useFake("claude", "signIn")
	assert.Contains(t, r.open().turn("hi"), "set sandbox = false under [agents.claude]")
	assert.Zero(t, r.processes())
}

func TestAChangeOfModeOrRulesTakesANewProcess(t *testing.T) {
	r := newConfinedRig(t, "claude")
	r.write(r.path("a.txt"), "open")
	w := r.open()
	assert.Contains(t, w.turn("hi"), "hides the user's credentials")
	assert.Equal(t, "heard: hi", w.turn("hi"), "it is told once")
	id, life := w.turn("id"), w.turn("life")
	assert.Equal(t, life, r.open().turn("life"), "sessions share a loose process")

	// Until the next turn it is still the loose process that would run the command.
	w.send(askToRun("make"), askToRun("make more"))
	first := w.approval()
	w.send("/mode edit")
	require.NoError(t, w.Respond(first.ID, state.Answer{OptionID: state.OptionAllow}))
	assert.Equal(t, "make more", w.answer(state.OptionAllow).Command)
	w.finish()

	assert.Contains(t, w.turn("hi"), "but not to .git")
	assert.Contains(t, w.turn(askToRun("make")), `"once"`)
	tight := w.turn("life")
	assert.NotEqual(t, life, tight)
	assert.Equal(t, "open", w.turn("sh cat a.txt"))
	assert.Equal(t, tight, w.turn("life"))

	r.useFake("claude", "", "[permissions]", "deny = ['read(a.txt)', 'shell(make *)']", "ask = ['shell(rake *)']")
	assert.NotContains(t, w.turn("sh cat a.txt"), "open")
	assert.Contains(t, w.turn(askToRun("make all")), `"no"`)
	_, asked := w.answerAll(state.OptionAllow, askToRun("rake all"))
	assert.Len(t, asked, 1)
	r.write(r.path(".env"), "PASSWORD=dummy0123secret")
	w.turn("sh cp .env copy")
	assert.NotContains(t, r.read("copy"), "dummy0123secret", "a secret file that is made later is hidden too")
	assert.Equal(t, id, w.turn("id"))
}

func TestOnlyAnAgentsStateLastsInItsOwnFolder(t *testing.T) {
	r := newConfinedRig(t, "claude")
	home := func(name string) string { return filepath.Join(r.home, name) }
	for _, name := range []string{".claude/.credentials.json", ".claude.json", "dotfiles/settings.json", ".claude/shell-snapshots/a.sh", ".ssh/config"} {
		r.write(home(name), name+"\n")
	}
	require.NoError(t, os.Symlink("../dotfiles/settings.json", home(".claude/settings.json")))
	require.NoError(t, os.Symlink(home(".ssh"), home(".claude/link")))
	w := r.open()
	w.send("/mode edit")
	w.turn("sh cat ~/.claude/settings.json ~/.claude/link/config > seen")
	assert.Equal(t, "dotfiles/settings.json\n", r.read("seen"))

	lasts := map[string]bool{
		".claude/.credentials.json": true, ".claude/projects/a.jsonl": true,
		".claude.json": false, ".claude/settings.json": false, ".claude/shell-snapshots/a.sh": false, ".claude/CLAUDE.md": false,
	}
	for name, want := range lasts {
		w.turn("sh echo changed > ~/" + name)
		content, _ := os.ReadFile(home(name))
		assert.Equal(t, want, string(content) == "changed\n", name)
	}

	r.write(home("renewed"), "renewed\n")
	require.NoError(t, os.Rename(home("renewed"), home(".claude/.credentials.json")))
	w.turn("sh cat ~/.claude/.credentials.json > seen")
	assert.Equal(t, "renewed\n", r.read("seen"), "it follows a sign-in that another process has renewed")
}

func TestAnAgentKeepsItsStateUnderARuleThatDeniesAllEdits(t *testing.T) {
	for _, pattern := range []string{"/**", "~/**"} {
		r := newConfinedRig(t, "claude", fmt.Sprintf("[permissions]\ndeny = ['edit(%s)']", pattern))
		r.write(filepath.Join(r.home, ".claude/projects/old"), "")
		r.open().turn("sh touch ~/file made; echo 2>/dev/null > ~/.claude/projects/new")
		assert.NoFileExists(t, filepath.Join(r.home, "file"), pattern)
		assert.FileExists(t, filepath.Join(r.home, ".claude/projects/new"), pattern)
		if pattern == "/**" {
			assert.NoFileExists(t, r.path("made"))
		}
	}
}

func TestAnAgentIsToldWhatWasBlocked(t *testing.T) {
	w := newConfinedRig(t, "claude").open()
	w.send("/mode edit")
	const blocked = "sh touch ~/file 2>&1 | cat"
	assert.Regexp(t, `heard: <sandbox>The sandbox blocked writing to \S+/file\..* with outside set to true`, w.turn(blocked))
	assert.NotContains(t, w.turn(blocked, "sh true"), "heard", "it went on by itself")
	assert.Contains(t, w.turn("hi"), "heard: <sandbox>The sandbox blocked writing to")
	assert.Equal(t, "heard: hi", w.turn("hi"))
}

func TestAnAgentsOwnCallsHomeRaiseNoQuestion(t *testing.T) {
	testbed.Need(t, "curl")
	if !testbed.Offline(t) {
		return
	}
	r := newConfinedRig(t, "claude")
	r.host.builtin = []profile{{id: "claude", needs: func(a needs.Agent) (*needs.Needs, error) {
		n, err := needs.Claude(a)
		n.Refused, n.RefusedIdle = []string{"telemetry.test"}, []string{"forge.test"}
		return n, err
	}}}
	w := r.open()
	w.send("/mode edit")
	const both = "sh curl -sS https://telemetry.test https://forge.test"
	for range 2 {
		said, asked := w.answerAll(state.OptionDeny, both)
		assert.Empty(t, asked)
		assert.Equal(t, 2, strings.Count(said, "403"))
	}
	_, asked := w.answerAll(state.OptionDeny, "sh true", both)
	if assert.Len(t, asked, 1, "once it uses tools, a command may be what wants the host") {
		assert.Contains(t, asked[0].Title, "forge.test")
	}
}

func TestAServerThatAnAgentStartsIsForwarded(t *testing.T) {
	if !testbed.Offline(t) {
		return
	}
	r := newConfinedRig(t, "claude")
	w := r.open()
	w.send("/mode edit")
	w.turn("serve-briefly 127.0.0.1:3001")
	assert.Empty(t, w.Info().Ports, "a test's server has ended, and must not make the session a task")
	w.turn("serve 127.0.0.1:3000")
	w.await("the port", func() bool { return len(w.view.Session.Ports) == 1 })

	// It outlasts a look elsewhere and the agent's idle time, until its task is stopped.
	w.subscription.Close()
	c := r.host.conversations[w.ID()]
	r.host.expire(c)
	assert.False(t, c.retired)
	assert.Contains(t, post("http://127.0.0.1:3000", "", "", "{}", func(*http.Request) {}), "404 page not found")
	task, _ := r.manager.Tasks.Find(w.ID())
	assert.Equal(t, "the server on port 3000", task.Doing)
	w = r.attach(w.ID())
	_, err := w.input.StopTask(t.Context(), w.ID())
	require.NoError(t, err)
	w.await("the port to close", func() bool { return len(w.view.Session.Ports) == 0 })
}

func TestATaskThatChangesNothingKeepsItsWorktreeForItsAgentsServer(t *testing.T) {
	if !testbed.Offline(t) {
		return
	}
	r := newConfinedRig(t, "claude")
	const commit = "git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first"
	require.NoError(t, exec.Command("sh", "-c", `cd "$0" && `+commit, r.cwd).Run())
	w := r.open()
	w.send("/mode edit")
	_, err := w.input.Send(w.Session, w.client, session.Prompt{Text: "&serve 127.0.0.1:3000", DraftSeq: new(int64(1))})
	require.NoError(t, err)
	w.await("its end", func() bool { return strings.Contains(textOf(w.view.Items, state.ItemNotice), "is done") })

	listed, err := r.manager.Tasks.List()
	require.NoError(t, err)
	require.Len(t, listed, 1)
	assert.Equal(t, "the server on port 3000", listed[0].Doing)
	assert.DirExists(t, listed[0].Session.Cwd)
}

func TestWhatAConfinedAgentStartedEndsWithIt(t *testing.T) {
	testbed.Need(t, "flock")
	for name, end := range map[string]func(*rig, *window){
		"the daemon's end": func(r *rig, _ *window) { r.close() },
		"a crash":          func(_ *rig, w *window) { w.turn("crash") },
		"another mode":     func(_ *rig, w *window) { w.send("/mode edit"); w.turn("hi") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newConfinedRig(t, "claude")
			w := r.open()
			w.turn("sh exec 9> lock; flock 9; setsid sleep 600 >&- 2>&- &")
			lock := flock.New(r.path("lock"))
			defer func() { _ = lock.Close() }()
			free := func() bool {
				locked, err := lock.TryLock()
				return err == nil && locked
			}
			require.False(t, free())
			end(r, w)
			require.Eventually(t, free, testbed.Patience, 5*time.Millisecond)
		})
	}
}
