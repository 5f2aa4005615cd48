package e2e_test

import (
	"bufio"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func (w *world) listed(flags ...string) []state.Session {
	w.t.Helper()
	return decode[api.ListResult](w.t, w.Run(append([]string{"sessions", "list", "--json"}, flags...)...).Stdout).Sessions
}

func TestRunNamesItsCallsAndAMissingFile(t *testing.T) {
	w := newWorld(t, scripted.Use("task", scripted.Args{"title": "Survey", "prompt": "look"}), say("Seen."),
		scripted.Use("update_plan", scripted.Args{"steps": []scripted.Args{}}), say("Done."))
	w.Write("a.txt", "one\ntwo\nthree\n")
	result := w.Run("run", "compare @a.txt:2-3 with @missing.txt")
	assert.Regexp(t, `^missing.txt is not attached: there is no such file\n✓ Subagent Survey .*\n✗ Plan: `, result.Stderr)
	assert.Contains(t, w.model.Requests()[0].Last().Text, "a.txt, lines 2-3:\n```\ntwo\nthree\n```")
}

func TestRunPrintsTheAnswerAndDeniesWhatWouldAsk(t *testing.T) {
	inBothModes(t, func(t *testing.T, flags ...string) {
		w := newWorld(t, scripted.Reply{Reasoning: "hmm", Text: "Looking.", Calls: shell("touch a").Calls}, say("Could not."))
		args := []string{"run", "make", "a"}
		if flags[0] == "--standalone" {
			args = append(args, flags...)
		}
		result := w.Run(args...)
		assert.Zero(t, result.Code)
		assert.Equal(t, "Looking.\n\nCould not.\n", result.Stdout)
		assert.Regexp(t, `^⊘ Run touch a: denied[^\n]*\n[^\n]*--mode[^\n]*\n$`, result.Stderr)
		assert.Equal(t, "make a", w.model.Requests()[0].Last().Text)
		assert.Contains(t, w.told(), "denied")
		assert.NoFileExists(t, w.Path("a"))
	})
}

func TestRunAddsPipedInput(t *testing.T) {
	w := newWorld(t, say("1"), say("2"), say("3"))
	w.Pipe("\ufeffone\r\ntwo\r\n", "run", "review")
	assert.Equal(t, "review\n\none\ntwo", w.told())
	w.Pipe("\xff\xfeh\x00i\x00", "run")
	assert.Equal(t, "hi", w.told())
	w.Pipe("", "run", "alone")
	assert.Equal(t, "alone", w.told())
	assertFails(t, w.Pipe(strings.Repeat("x", 8<<20+1), "run", "x"), 1, "8 MiB")
}

func TestRunContinuesASession(t *testing.T) {
	w := newWorld(t, say("1"), say("2"), write("a", ""), say("3"))
	assertFails(t, w.Run("run", "-c", "x"), 1, "no session", "-c")
	assertFails(t, w.Run("run", "--session", "nope", "x"), 1, "nope")
	w.Run("run", "one")
	assert.Equal(t, testbed.Result{Stdout: "2\n"}, w.Run("run", "-c", "two"))
	assert.Equal(t, "3\n", w.Run("run", "--session", w.listed()[0].ID, "--mode", "edit", "three").Stdout)
	assert.Len(t, w.model.Requests()[2].Messages, 5)
	assert.FileExists(t, w.Path("a"))
	assert.Contains(t, w.Run("run", "-c", "/help").Stdout, "/rename")
}

func TestRunJSONReducesToTheSession(t *testing.T) {
	w := newWorld(t, shell("echo hi"), scripted.Reply{Text: "a streamed answer", Chunk: 2})
	result := w.Run("run", "--json", "--mode", "auto", "go")
	var reduced state.Snapshot
	for line := range strings.Lines(result.Stdout) {
		reduced.Apply(decode[state.Change](t, line))
	}
	assert.Equal(t, []string{"user done: go", "tool done: echo hi", "assistant done: a streamed answer"}, outline(reduced))
	assert.Equal(t, state.SessionIdle, reduced.Session.Status)
	assert.Empty(t, result.Stderr)
}

func TestEscapeSequencesReachNoTerminal(t *testing.T) {
	const hostile = "a\x1b]52;c;aGk=\a\u009b2J"
	w := newWorld(t, shell("echo '"+hostile+"'"), say(hostile), say(hostile), scripted.Fail(400, hostile))
	results := []testbed.Result{w.Run("run", "--mode", "auto", hostile), w.Run("run", "-c", "--json", "x"), w.Run("run", "-c", "x")}
	id := w.listed()[0].ID
	results = append(results, w.Run("sessions", "list"), w.Run("sessions", "export", id), w.Run("sessions", "export", "--json", id))
	for _, result := range results {
		assert.Contains(t, result.Stdout+result.Stderr, "52;c")
		assert.NotRegexp(t, "[\x1b\a\u009b]", result.Stdout+result.Stderr)
	}
}

func TestRunPrintsARetriedReplyOnce(t *testing.T) {
	w := newWorld(t, scripted.Reply{Text: "half of", Drop: true}, say("half of it and the rest"))
	result := w.Run("run", "go")
	assert.Equal(t, "half of it and the rest\n", result.Stdout)
	assert.Regexp(t, "(?i)retry|again", result.Stderr)
}

func TestASignalCancelsTheTurn(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newWorld(t, shell("sleep 602 & echo started; wait"))
			s := w.session("--mode", "auto")
			cmd := w.Command("run", "--session", s.ID, "go")
			wait := w.Start(cmd)
			awaitText(t, s, "started")
			require.NoError(t, cmd.Process.Signal(signal))
			result := wait()
			assert.Equal(t, 1, result.Code)
			assert.Contains(t, result.Stderr, "cancelled")
			assert.Equal(t, state.SessionIdle, w.listed()[0].Status)
			w.awaitGone("sleep 602")
		})
	}
}

func TestRunMindsOnlyItsOwnTurn(t *testing.T) {
	before, gate := held("before")
	own, ownGate := held("own")
	after, _ := held("after")
	w := newWorld(t, before, own, after)
	s := w.session()
	s.Send("first")
	await(t, gate.Reached())
	queue := func(text string) (*os.Process, func() testbed.Result) {
		cmd := w.Command("run", "--session", s.ID, text)
		wait := w.Start(cmd)
		s.Await(text, func(now state.Snapshot) bool { return strings.Contains(strings.Join(outline(now), ""), text) })
		return cmd.Process, wait
	}
	impatient, wait := queue("withdrawn")
	require.NoError(t, impatient.Signal(os.Interrupt))
	assertFails(t, wait(), 1, "cancelled")

	_, wait = queue("second")
	s.Send("third")
	gate.Release()
	ownGate.Release()
	assert.Equal(t, testbed.Result{Stdout: "own\n"}, wait())
	assert.Equal(t, "assistant done: before", outline(awaitText(t, s, "after"))[1])
}

func TestRunFailsWhenTheDaemonIsKilled(t *testing.T) {
	reply, gate := held("")
	w := newWorld(t, reply)
	wait := w.Start(w.Command("run", "go"))
	await(t, gate.Reached())
	w.killDaemon()
	assertFails(t, wait(), 1, "interrupted")
	assert.Len(t, w.model.Requests(), 1)
}

func TestRunCancelsWhenItsReaderLeaves(t *testing.T) {
	never, _ := held("")
	w := newWorld(t, scripted.Reply{Text: "unread", Calls: shell("true").Calls}, never)
	cmd := w.Command("run", "go")
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, stdout.Close())
	assert.Equal(t, 1, w.Start(cmd)().Code)
	assert.Equal(t, state.SessionIdle, w.listed()[0].Status)
}

func TestRunCatchesUpAfterFallingBehind(t *testing.T) {
	reply, gate := held("one")
	reply.Calls = shell("true").Calls
	w := newWorld(t, reply, say("two"))
	s := w.session("--mode", "auto")
	cmd := w.Command("run", "--json", "--session", s.ID, "go")
	stdout, input, err := os.Pipe()
	require.NoError(t, err)
	defer stdout.Close()
	cmd.Stdout = input
	wait := w.Start(cmd)
	require.NoError(t, input.Close())
	await(t, gate.Reached())
	// Nobody reads, so these fill the client's buffer and then the server's.
	for i := range 700 {
		draft(s, int64(i), strings.Repeat("x", 16<<10))
	}
	gate.Release()
	want := s.AwaitIdle(s.State().Items[0].ID)

	var reduced state.Snapshot
	snapshots, lines := 0, bufio.NewScanner(stdout)
	for lines.Scan() {
		change := decode[state.Change](t, lines.Text())
		if reduced.Apply(change); change.Type == state.ChangeSnapshot {
			snapshots++
		}
	}
	assert.Zero(t, wait().Code)
	assert.Greater(t, snapshots, 1)
	assert.Equal(t, want.Items, reduced.Items)
}

func TestAnotherServer(t *testing.T) {
	w := newWorld(t, write("made", ""), say("done"))
	w.Write("far away/project/keep", "")
	// The folder exists only from where that server stands.
	remote := []string{"--server", `sh -c 'cd "far away" && exec agentls serve'`, "--cwd", "project"}
	assert.Equal(t, "done\n", w.Run(append([]string{"run", "--mode", "edit", "go"}, remote...)...).Stdout)
	assert.FileExists(t, w.Path("far away/project/made"))
	assert.Len(t, w.listed(remote...), 1)
	assert.Empty(t, w.listed())

	assertFails(t, w.Run("run", "--server", `sh -c 'echo no route to box >&2; exit 255'`, "x"), 1, "no route to box", "255")
	assertFails(t, w.Run("run", "--server", "no-such-program", "x"), 1, "no-such-program")
	assertFails(t, w.Run("run", "--server", `sh -c 'echo Welcome to box; cat >/dev/null'`, "x"), 1, "stdout")
	assertFails(t, w.Run("run", "--server", "agentls 'serve", "x"), 2, "--server")
}

func TestSessionsCommands(t *testing.T) {
	w := newWorld(t, say("an apple"), say("a pear"))
	w.Write("other/keep", "")
	assert.JSONEq(t, `{"sessions": []}`, w.Run("sessions", "list", "--json").Stdout)
	w.Run("run", "first")
	w.Run("run", "--cwd", "other", "second")
	require.Len(t, w.listed(), 1)
	assert.Len(t, w.listed("--all"), 2)
	assert.Equal(t, "second", w.listed("--all", "pear")[0].Title)
	id := w.listed()[0].ID
	assert.Regexp(t, `^ID +STATUS +UPDATED +TITLE\n`+id+` +idle +[-\d]+ [:\d]+ +first\n$`, w.Run("sessions", "list").Stdout)

	assert.Contains(t, w.Run("sessions", "export", id).Stdout, "an apple")
	exported := decode[state.Snapshot](t, w.Run("sessions", "export", "--json", id).Stdout)
	assert.Equal(t, []string{"user done: first", "assistant done: an apple"}, outline(exported))

	assert.Zero(t, w.Run("sessions", "delete", id).Code)
	assert.Empty(t, w.listed())
	assertFails(t, w.Run("sessions", "delete", id), 1, id)
}

func TestWrongUsage(t *testing.T) {
	w := newWorld(t)
	for args, word := range map[string]string{
		"run":                    "no prompt",
		"run --nope x":           "--nope",
		"run --mode yolo x":      `--mode takes one of plan, ask, edit, auto, not "yolo"`,
		"run --max-time 5 x":     "--max-time takes a time such as 90s",
		"logs -n -1":             "--lines takes a whole number",
		"version":                `did you mean "--version"`,
		"completion tcsh":        "use one of bash, fish, powershell, zsh",
		"auth list --server x":   "takes no --server",
		"run --cwd missing x":    "missing",
		"run -c --session abc x": "--session",
		"run --session= x":       "--session",
		"send x":                 "--session",
		"sesions":                `did you mean "sessions"`,
		"deamon stop":            `did you mean "daemon"`,
		"sessions lsit":          `did you mean "list"`,
		"sessions export":        "the usage is `agentls sessions export ID`",
		"trust here":             "here",
	} {
		assertFails(t, w.Run(strings.Fields(args)...), 2, word)
	}
	assertFails(t, w.Run("run", "- one\n- two"), 2, "put -- before it")
	assertFails(t, w.Run("run", "---\ntitle: x"), 2, "put -- before it")
	assertFails(t, w.Run("send", "--session", strings.TrimSpace(w.Run("run", "/fork").Stdout), "/model"), 2, "needs an argument")
	for _, prompt := range []string{"hello", "-- sesions", "rust is slow here"} {
		assertFails(t, w.Run(strings.Fields(prompt)...), 1, "needs a terminal")
	}
	assert.Regexp(t, `^agentls version \S+\n$`, w.Run("--version").Stdout)
	assert.Empty(t, w.model.Requests())
}
