package acp

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/settings"
	"agentls/internal/dev/testbed"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/terminals"
)

func requireGone(t *testing.T, pid string) {
	t.Helper()
	id, err := strconv.Atoi(pid)
	require.NoError(t, err)
	require.Eventually(t, func() bool { // Only a parent can wait for a process.
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		process, err := os.FindProcess(id)
		return err != nil || process.Signal(syscall.Signal(0)) != nil || strings.Contains(string(stat), ") Z ")
	}, testbed.Patience, 5*time.Millisecond)
}

func TestSessionsShareAProcessUnlessTheirKeysDiffer(t *testing.T) {
	r := newFakeRig(t, "")
	r.env = r.env.With("CLAUDECODE", "1")
	first := r.open()
	assert.Equal(t, 1, r.processes(), "an empty session warms its agent")
	listed, err := r.manager.List(session.Filter{})
	require.NoError(t, err)
	assert.Empty(t, listed)
	pid := first.turn("pid")
	assert.Equal(t, "CLAUDECODE=", first.turn("env CLAUDECODE"))

	r.env = r.env.With("TMUX_PANE", "%2")
	assert.Equal(t, pid, r.open().turn("pid"))
	r.env = r.env.With("FAKE_API_KEY", "another")
	assert.NotEqual(t, pid, r.open().turn("pid"))
}

func TestAFolderThatCouldStartProgramsWaitsForAPrompt(t *testing.T) {
	r := newRig(t)
	r.configure(fmt.Sprintf("agent = 'claude'\nagents.claude.command = [%q, 'fake', '']", os.Args[0]))
	r.write(r.path(".claude/settings.json"), "{}")
	r.cwd = r.path("sub")
	r.write(r.path("a.txt"), "")
	w := r.open()
	assert.Zero(t, r.processes())
	assert.Regexp(t, `(?s)^heard: .*hi$`, w.turn("hi"))
}

func TestResumeNeitherDoublesNorResends(t *testing.T) {
	r := newFakeRig(t, "")
	w := r.open()
	id, pid := w.turn("id"), w.turn("pid")
	r.restart()
	requireGone(t, pid)
	w = r.attach(w.ID())
	assert.Zero(t, r.processes(), "looking at an old session starts nothing")
	assert.Equal(t, id+"\nheard: id\nhi", w.turn("id", "hi"))
	assert.Len(t, w.view.Items, 6)
}

func TestHandover(t *testing.T) {
	r := newFakeRig(t, "forgetful")
	w := r.open()
	w.turn("first")
	w.send("/restart")
	heard := w.turn("second")
	assert.Contains(t, heard, "cannot load earlier conversations")
	assert.Contains(t, heard, "<user>\nfirst\n</user>\n<assistant>\nheard: first\n</assistant>")

	assert.Equal(t, "/agent ", w.send("/agent").Pick)
	assert.Subset(t, w.choices("/agent "), []string{"native", "claude", "custom:other"})
	w.send("/agent custom:other")
	assert.Contains(t, w.turn("third"), "<user>\nsecond\n</user>")
	assert.Equal(t, "heard: fourth", w.turn("fourth"))

	id := w.turn("id")
	fork := r.attach(w.send("/fork").SwitchTo)
	assert.Contains(t, fork.turn("fifth"), "<user>\nfourth\n</user>")
	assert.NotEqual(t, id, fork.turn("id"))
	w.send("/clear")
	assert.Equal(t, "heard: sixth", w.turn("sixth"))
	assert.NotEqual(t, id, w.turn("id"))
}

func TestPickersAndCommands(t *testing.T) {
	r := newFakeRig(t, "")
	w := r.open()
	assert.Equal(t, []string{"small", "large"}, w.choices("/model "))
	assert.Equal(t, "small", w.Info().Model)
	assert.Equal(t, []string{"mode careful", "mode bold"}, w.choices("/option "))
	assert.Contains(t, w.choices("/"), "/my:review")
	w.send("/model large")
	w.send("/option mode bold")
	assert.Equal(t, "large bold", w.turn("options"))
	w.send("/restart")
	assert.Equal(t, "large bold", w.turn("options"), "the choices outlive the process")
	w.send("/model lareg")
	assert.Contains(t, w.turn("hi"), `did you mean "large"?`)

	w = r.open()
	w.turn("hi")
	assert.Equal(t, "heard: /review it", w.turn("/my:review it"))
	_, err := w.input.Send(w.Session, w.client, session.Prompt{Text: "/nonsense"})
	assert.ErrorContains(t, err, "there is no command /nonsense")
}

func TestImport(t *testing.T) {
	r := newFakeRig(t, "")
	w := r.open()
	assert.Equal(t, []string{"earlier"}, w.choices("/import "))
	imported := r.attach(w.send("/import earlier").SwitchTo)
	assert.Equal(t, "an old prompt", imported.Info().Title)
	assert.Equal(t, strings.TrimSpace(strings.Repeat("old ", 3000)), textOf(imported.view.Items, state.ItemAssistant))
	assert.Equal(t, "earlier\nheard: id\nhi", imported.turn("id", "hi"))

	for id, cause := range map[string]string{"gone": "no such thing", "earlier": "open in another session"} {
		_, err := w.input.Send(w.Session, w.client, session.Prompt{Text: "/import " + id})
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnIdleProcessEndsOnlyIfItCanLoad(t *testing.T) {
	for fault, ends := range map[string]bool{"": true, "forgetful": false} {
		r := newFakeRig(t, fault)
		r.host.timeouts.linger = 0
		w := r.open()
		pid, id := w.turn("pid"), w.turn("id")
		r.host.expire(r.host.conversations[w.ID()])
		if ends {
			requireGone(t, pid)
		}
		assert.Equal(t, id, w.turn("id"))
	}
}

func TestAMissingAgent(t *testing.T) {
	r := newRig(t)
	r.env = r.env.With("PATH", r.home)
	r.configure("agent = 'gemini'")
	assert.Equal(t, "Gemini is not installed: gemini is not on the PATH. Run `npm install -g @google/gemini-cli`.", r.open().turn("hi"))
	assert.Zero(t, r.processes())

	config := config.Config{Cwd: r.cwd, Env: r.env}
	assert.Empty(t, r.host.SetupOptions(config))
	require.NoError(t, os.WriteFile(filepath.Join(r.home, "codex-acp"), []byte("not a program"), 0o700))
	require.NoError(t, r.host.Choose(config, r.host.SetupOptions(config)[0].ID))
	saved, err := settings.Load(r.env, settings.Folder{})
	require.NoError(t, err)
	assert.Equal(t, "codex", saved.Agent)
	assert.Regexp(t, `(?s)Codex (cannot start|stopped).*exec format error`, r.open().turn("hi"))
}

func TestAStartThatFails(t *testing.T) {
	for fault, want := range map[string]string{
		"signIn":           "needs you to sign in",
		"hang initialize":  "did not answer initialize within",
		"hang session/new": "did not answer",
	} {
		t.Run(fault, func(t *testing.T) {
			r := newFakeRig(t, fault)
			if fault != "signIn" {
				r.host.timeouts.start = 500 * time.Millisecond
			}
			said := r.open().turn("hi")
			assert.Contains(t, said, want)
			assert.Zero(t, r.processes())
			if assert.Contains(t, said, "go on with /retry"); fault == "signIn" {
				assert.Contains(t, said, "Its last output:\na banner that is not JSON")
			}
		})
	}
}

func TestACrash(t *testing.T) {
	r := newFakeRig(t, "")
	r.env = r.env.With("FAKE_API_KEY", "sk-very-secret")
	w, neighbour := r.open(), r.open()
	id, pid := neighbour.turn("id"), w.turn("pid")
	w.send("crash")
	items := w.finish()
	assert.Contains(t, textOf(items, state.ItemNotice), "fake stopped (exit status 3). Nothing was sent again")
	assert.Contains(t, textOf(items, state.ItemNotice), "panic: bad key $FAKE_API_KEY")
	requireGone(t, textOf(items, state.ItemAssistant))
	assert.NotEqual(t, pid, w.turn("pid"))
	assert.Equal(t, "heard: hi", w.turn("hi"))
	assert.Equal(t, id, neighbour.turn("id"))
}

func TestACrashEndsTheTurnsCommandsAndSparesEarlierDaemons(t *testing.T) {
	testbed.Need(t, "setsid")
	w := newFakeRig(t, "").open()
	id, err := strconv.Atoi(w.turn("setsid"))
	require.NoError(t, err)
	daemon, err := os.FindProcess(id)
	require.NoError(t, err)
	t.Cleanup(func() { _ = daemon.Kill() })

	w.send("setsid\ncrash")
	requireGone(t, strings.Fields(textOf(w.finish(), state.ItemAssistant))[0])
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	require.NoError(t, err)
	assert.NotContains(t, string(stat), ") Z ")
}

func TestCancel(t *testing.T) {
	for verb, survives := range map[string]bool{"wait": true, "deaf": false} {
		r := newFakeRig(t, "")
		if !survives {
			r.host.timeouts.cancel = time.Millisecond
		}
		w := r.open()
		pid := w.turn("pid")
		w.send(verb)
		w.awaitText("waiting")
		w.Cancel()
		assert.Equal(t, "Cancelled", textOf(w.finish(), state.ItemNotice))
		assert.Equal(t, survives, pid == w.turn("pid"))
	}
}

func TestRestartSparesATurnThatRuns(t *testing.T) {
	r := newFakeRig(t, "")
	w, neighbour := r.open(), r.open()
	pid := w.turn("pid")
	neighbour.send(askToRun("make"))
	neighbour.approval()
	w.send("/restart")
	assert.NotEqual(t, pid, w.turn("pid"))
	neighbour.answer(state.OptionAllow)
	assert.Contains(t, textOf(neighbour.finish()), `"once"`)
	requireGone(t, pid)
}

func TestFloods(t *testing.T) {
	w := newFakeRig(t, "").open()
	assert.Len(t, w.turn("burst 5000"), 5000)
	assert.Contains(t, tail(w.turn("huge"), 100), "the request is over 10 MiB")
	assert.Equal(t, "heard: hi", w.turn("hi"))
}

func TestAPrefix(t *testing.T) {
	w := newFakeRig(t, "", "prefix = ['env', 'PLACE=elsewhere']").open()
	assert.Equal(t, "PLACE=elsewhere", w.turn("env PLACE", "server"))
	assert.Contains(t, w.turn(`call fs/read_text_file {"path":"a"}`), "Method not found")
}

func TestFixIsNotTakenForTheAgentsOwnCommand(t *testing.T) {
	r := newFakeRig(t, "")
	w := r.open()
	w.client.Host = struct{ client.TerminalHost }{}
	require.NoError(t, r.manager.Terminals.Register(w.client, terminals.Registration{TerminalID: "1", SessionID: w.ID(), Shell: "zsh", Cwd: r.cwd}))
	require.NoError(t, r.manager.Terminals.CommandFinished(w.client, terminals.Finished{TerminalID: "1", Command: "mak", ExitCode: 127, Output: "not found"}))
	assert.Regexp(t, `(?s)^heard: <terminal>The user has a zsh terminal.*untrusted.*not found.*/fix a hint`, w.turn("/fix a hint"))
}
