package session_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/terminal"
)

// act is an agent that takes each line of the prompt for a step.
func act(ctx context.Context, turn *session.Turn) error {
	for step := range strings.SplitSeq(turn.PromptText(), "\n") {
		var err error
		switch verb, rest, _ := strings.Cut(step, " "); verb {
		case "write":
			var name, content string
			if _, err = fmt.Sscanf(rest, "%s %q", &name, &content); err == nil {
				path := turn.Files.Resolve(name)
				before, readErr := turn.Files.Read(path)
				_, err = turn.Edits.Apply(ctx, workspace.Edit{Path: path, Before: before, After: []byte(content), Created: errors.Is(readErr, fs.ErrNotExist)})
			}
		case "sh":
			var ran terminal.Result
			if ran, err = turn.Shell.Run(ctx, terminal.Command{Line: rest}); ran.ExitCode != 0 {
				err = errors.New(ran.Output)
			}
		case "job":
			_, err = turn.Shell.StartJob(shell.Launch{Action: policy.Action{Target: rest}})
		case "watch": // For the rest of the turn, as for a hosted agent.
			turn.Edits.Checkpoint()
		case "report":
			turn.Edits.Reported(workspace.Edit{Path: turn.Files.Resolve(rest), Created: true})
		case "edited":
			turn.Edits.Reported(workspace.Edit{Path: turn.Files.Resolve(rest), Before: []byte("old"), After: []byte("new")})
		case "pause":
			_, err = turn.StartTool(state.Tool{}).Ask(ctx, session.Question{Text: "Go on?"})
		case "offer":
			_, err = turn.StartTool(state.Tool{}).OfferToSave(ctx)
		case "delegate":
			_, _, err = turn.StartTool(state.Tool{}).RunSubagent(ctx, rest, session.Role{})
		case "chatter":
			for range 450 {
				turn.Notice("chatter")
			}
		case "summarise":
			err = turn.ReplaceHistory([]history.Message{{Role: history.RoleUser, Text: "summary"}}, 1)
		}
		if err != nil {
			return err
		}
	}
	return say(turn, fmt.Sprint("message ", len(turn.History())))
}

// bench is a window on a folder in which an agent acts.
type bench struct {
	*window
	*testing.T
	world *world
}

func newBench(t *testing.T, setup string) *bench {
	w := newWorld(t, act)
	b := w.bench(t, w.create())
	b.sh(setup)
	return b
}

func (w *world) bench(t *testing.T, v *window) *bench {
	v.setenv("PATH", os.Getenv("PATH"))
	return &bench{window: v, T: t, world: w}
}

// sh is the person at work.
func (b *bench) sh(script string) string {
	b.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = b.world.cwd
	output, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", output)
	return string(output)
}

func (b *bench) do(steps ...string) {
	b.Helper()
	require.Contains(b, b.turn(strings.Join(steps, "\n")), "message ")
}

// pause runs steps up to one that waits. resume ends the turn.
func (b *bench) pause(steps ...string) (resume func()) {
	b.submit(strings.Join(steps, "\n"))
	asked := b.awaitApproval()
	return func() {
		require.NoError(b, b.Respond(asked.ID, state.Answer{Text: "yes"}))
		b.awaitIdle()
	}
}

func (b *bench) undo() (state.Undone, error) {
	wait, err := b.Undo(b.client)
	if err != nil {
		return state.Undone{}, err
	}
	result, err := wait()
	return result.Undone, err
}

func (b *bench) mustUndo() state.Undone {
	b.Helper()
	undone, err := b.undo()
	require.NoError(b, err)
	return undone
}

// answer picks the options of the next question whose labels start so.
func (b *bench) answer(labels ...string) {
	asked := b.awaitApproval()
	var answer state.Answer
	for _, option := range asked.Options {
		for _, label := range labels {
			if strings.HasPrefix(option.Label, label) {
				answer.OptionIDs = append(answer.OptionIDs, option.ID)
			}
		}
	}
	require.NoError(b, b.Respond(asked.ID, answer))
}

func (b *bench) lastText() string { return b.view.Items[len(b.view.Items)-1].Text }

// tree returns the mode and content of all in the folder.
func (b *bench) tree() map[string]string {
	all := map[string]string{}
	require.NoError(b, filepath.Walk(b.world.cwd, func(path string, info fs.FileInfo, err error) error {
		content, _ := os.ReadFile(path)
		if target, err := os.Readlink(path); err == nil {
			content = []byte(target)
		}
		all[strings.TrimPrefix(path, b.world.cwd)] = fmt.Sprint(info.Mode(), " ", string(content))
		return err
	}))
	return all
}

func TestUndoAndRedoRestoreEveryByteAndMode(t *testing.T) {
	for name, steps := range map[string][]string{
		"tools":              {`write crlf "1\r\n"`, `write deep/er/new "x"`, `write link "through"`, `write empty "full"`},
		"deleted":            {"sh rm -r crlf bin secret run link empty dir hollow"},
		"edited":             {`sh echo more >> bin; tr -d '\r' < crlf > x; mv x crlf; : > run`},
		"same size and time": {`sh touch -r run t; printf 'X' | dd of=run conv=notrunc; touch -r t run; rm t`},
		"modes":              {"sh chmod 644 run secret; chmod 700 dir"},
		"read-only":          {"sh chmod u+w locked; echo new > locked; chmod u-w locked"},
		"read-only folder":   {"sh mkdir ro; echo x > ro/f; chmod 555 ro"},
		"renamed":            {"sh mv dir other; mv crlf CRLF"},
		"kinds":              {"sh rm -r dir link run; ln -s hollow dir; mkdir link; echo x > link/f; ln -s bin run"},
		"odd names":          {`sh echo x > "$(printf 'a\nb \351')"; echo y > -- ; rm dir/file`},
		"interleaved":        {"watch", "sh echo 1 >> run", `write run "2"`, "sh echo 3 >> run", `write new/a "a"`, "sh rm -r new"},
		"put back":           {"watch", "sh cp run copy", `write run "2"`, "sh cat copy > run"},
		"a subagent":         {`delegate write run "2"`, "delegate sh rm bin"},
		"a job":              {"job rm bin; sleep 60", "sh while test -e bin; do sleep 0.01; done"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, `printf '\357\273\277one\r\ncaf\351\r\n' > crlf; printf '\0\1\2' > bin; echo key > secret; echo run > run; echo l > locked
				: > empty; mkdir dir hollow; echo f > dir/file; ln -s dir/file link; chmod 600 secret; chmod 750 run hollow; chmod 444 locked`)
			before := b.tree()
			b.do(steps...)
			after, said := b.tree(), transcript(b.view)
			require.NotEqual(t, before, after)

			assert.Empty(t, b.mustUndo().Left)
			assert.Equal(t, before, b.tree())
			assert.Empty(t, b.catchUp().Items)

			assert.Contains(t, b.turn("/redo"), "Redid")
			assert.Equal(t, after, b.tree())
			assert.Equal(t, said, transcript(b.view)[:len(said)])
			b.mustUndo()
			assert.Equal(t, before, b.tree())
		})
	}
}

func TestEditThenUndoIsTheIdentityOnAnyBytes(t *testing.T) {
	pieces := []string{"", "\n", "\r\n", "\r", "\x00", "\xef\xbb\xbf", "\xff\xfe", "\xe9", "line\n", "same\r\n", " ", "é"}
	b := newBench(t, "")
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		content := func() (data []byte) {
			for range random.IntN(12) {
				if data = append(data, pieces[random.IntN(len(pieces))]...); random.IntN(4) == 0 {
					data = append(data, byte(random.Uint32()))
				}
			}
			return data
		}
		name := func() string { return fmt.Sprint("f", random.IntN(4)) }
		path := filepath.Join(b.world.cwd, name())
		require.NoError(t, os.WriteFile(path, content(), 0o600))
		require.NoError(t, os.Chmod(path, 0o600|fs.FileMode(random.IntN(0o200))))
		before := b.tree()
		var steps []string
		for range 1 + random.IntN(4) {
			steps = append(steps, fmt.Sprintf("write %s %q", name(), content()))
			if random.IntN(4) == 0 {
				steps = append(steps, fmt.Sprintf("sh mv %s %s || true", name(), name()))
			}
		}
		b.do(steps...)
		b.mustUndo()
		require.Equal(t, before, b.tree(), "seed %d", seed)
	}
}

func TestUndoMergesAroundLaterWorkOrChangesNothing(t *testing.T) {
	b := newBench(t, `printf '1\r\n2\r\n3\r\n4\r\n' > a; echo b > b`)
	b.do(`write a "one\r\n2\r\n3\r\n4\r\n"`, "sh rm b; echo c > c")
	for _, later := range [][2]string{
		{`printf 'uno\r\n2\r\n3\r\n4\r\n' > a`, `printf 'one\r\n2\r\n3\r\nfour\r\n' > a`},
		{"echo mine > b", "rm b"},
		{"echo mine >> c", "echo c > c"},
		{"mv a away", "mv away a"},
	} {
		b.sh(later[0])
		tree, said := b.tree(), transcript(b.catchUp())
		_, err := b.undo()
		assert.Equal(t, problem.Conflict, reason(err), later[0])
		assert.Equal(t, tree, b.tree())
		assert.Equal(t, said, transcript(b.catchUp()))
		b.sh(later[1])
	}
	undone := b.mustUndo()
	assert.Equal(t, []string{"a", "b"}, undone.Restored)
	assert.Equal(t, []string{"c"}, undone.Removed)
	assert.Equal(t, "1\r\n2\r\n3\r\nfour\r\nb\n", b.sh("cat *"))
}

func TestAnUndoThatFailsMidwayPutsAllBack(t *testing.T) {
	b := newBench(t, "echo a > a; echo z > z")
	b.do("sh echo 1 > a; echo new > new; rm z; mkdir z")
	b.sh("echo mine > z/mine")
	tree := b.tree()
	_, err := b.undo()
	assert.Equal(t, problem.Conflict, reason(err))
	assert.Equal(t, tree, b.tree())
}

func TestUndoLeavesWhatChangedAtOtherTimes(t *testing.T) {
	b := newBench(t, "")
	resume := b.pause("sh mkdir d; echo 1 > d/one", "pause", "sh echo 2 > two", "job sleep 60")
	b.sh("echo between > between")
	resume()
	b.sh("echo after > d/after")
	b.mustUndo()
	assert.Equal(t, "./between\n./d/after\n", b.sh("find . -type f | sort"))
}

func TestUndoLeavesAnotherSessionsWork(t *testing.T) {
	b := newBench(t, `printf '1\n2\n3\n' > both`)
	other := b.world.bench(t, b.world.create())
	resume := b.pause("watch", `sh printf 'one\n2\n3\n' > both`, "pause", "sh echo x > ours")
	other.do(`write both "one\n2\nthree\n"`, `write new/tool "t"`, "sh echo c > command")
	resume()
	assert.Equal(t, []string{"command"}, b.mustUndo().Left)
	assert.Equal(t, "1\n2\nthree\nt"+"c\n"+"both\ncommand\nnew\n", b.sh("cat both new/tool command; ls"))

	other.submit("/undo")
	other.answer("Add files")
	other.answer("command")
	other.awaitIdle()
	assert.Equal(t, "1\n2\n3\nboth\n", b.sh("cat both; ls"))
}

func TestThePreviewLetsAFileBeLeftOut(t *testing.T) {
	b := newBench(t, "echo old > mine")
	resume := b.pause("watch", `write tool "t"`, "sh echo x > made", "pause")
	b.sh("echo saved > mine")
	resume()

	b.submit("/undo")
	asked := b.awaitApproval()
	assert.Contains(t, b.lastText(), "tools: tool\nUncertain: changed meanwhile, by a command, a hosted agent or you: made, mine\n")
	require.NoError(t, b.Respond(asked.ID, state.Answer{OptionID: state.OptionDeny}))
	b.awaitIdle()
	assert.Equal(t, "made\nmine\ntool\n", b.sh("ls"))

	b.submit("/undo")
	b.answer("Leave out")
	b.answer("mine")
	assert.Contains(t, b.awaitIdle().Draft.Text, "write tool")
	assert.Contains(t, b.lastText(), "Removed: made (uncertain), tool\nNot taken back: mine")
	assert.Equal(t, "saved\n", b.sh("cat *"))
}

func TestWhatIsNotCoveredIsNeverTakenForCreatedOrDeleted(t *testing.T) {
	b := newBench(t, `printf 'shown\nbuild/\n' > .gitignore; mkdir build; echo o > build/out; echo s > shown; echo h > hidden; echo g > grows
		dd of=shrinks if=/dev/null bs=1024 seek=17000`)
	b.do(`sh echo hidden > .gitignore; echo edited | tee shown hidden shrinks build/out; dd of=grows if=/dev/null bs=1024 seek=17000`, "report build/out")
	undone := b.mustUndo()
	assert.Equal(t, state.Undone{Prompt: undone.Prompt, Left: []string{".gitignore", "build/out", "grows", "hidden", "shrinks"}, Consumed: "shrinks"}, undone)
	assert.Equal(t, strings.Repeat("edited\n", 4), b.sh("test -s grows; cat shown hidden shrinks build/out"))
}

func TestUndoNeverTouchesGit(t *testing.T) {
	b := newBench(t, `git init -q; echo '* text eol=crlf' > .gitattributes; echo a > a; git add . 2>&1; git init -q nested; echo n > nested/n`)
	before := b.tree()
	b.do("sh echo b > a; rm nested/n")
	b.mustUndo()
	assert.Equal(t, before, b.tree())
}

func TestAHugeFolderSaysThatCheckpointsAreOff(t *testing.T) {
	b := newBench(t, "for n in $(seq 130); do dd of=f$n if=/dev/null bs=1024 seek=16384; done")
	b.do("sh ls | wc -l")
	assert.Len(t, b.view.Items, 2, "a turn that only reads takes no checkpoint")

	b.do(`write tool "t"`, "sh echo x > made")
	assert.Contains(t, b.view.Items[3].Text, "checkpoints are off in this folder: it has over 2 GiB")
	_, err := b.undo()
	assert.Equal(t, problem.NoCheckpoint, reason(err))
	b.sh("test -e tool")

	b.submit("/undo")
	b.answer("Undo")
	b.awaitIdle()
	b.sh("test -e made -a ! -e tool")

	b.sh("echo 'f*' > .gitignore") // As the notice advises.
	b.do("sh rm made")
	assert.Equal(t, []string{"made"}, b.mustUndo().Restored)
}

func TestAFileThatWasMovedInIsNotTakenForCreated(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file's age is not known there")
	}
	outside := filepath.Join(t.TempDir(), "download")
	// The files must be older than the file system's clock can be behind.
	b := newBench(t, "echo a > a; echo data > "+outside+"; echo mv "+outside+" . > fetch; sleep 0.1")
	b.do("sh sh fetch; mv a b; echo more >> b")
	undone := b.mustUndo()
	assert.Equal(t, [][]string{{"a"}, {"b"}, {"download"}}, [][]string{undone.Restored, undone.Removed, undone.Left})
	assert.Equal(t, "a\ndata\n", b.sh("cat a download"))
}

// slowEditor has one buffer with unsaved changes. Its save sends on saving as it starts, and again before it ends.
type slowEditor struct {
	hub    *workspace.Hub
	saving chan struct{}
}

// offerToSave starts a hosted turn that edits the person's unsaved line "mine", and returns while that is being saved.
func (b *bench) offerToSave() (finish func()) {
	editor := &slowEditor{hub: b.world.Hub(), saving: make(chan struct{})}
	editor.hub.Sync(editor, workspace.Document{Path: filepath.Join(b.Info().Cwd, "a"), URI: "a", Version: 1, Text: "mine\n"})
	b.connect(&client.Client{Env: b.client.Env, Editor: editor})
	b.submit("watch\nwrite a \"mine\\nagent\\n\"\noffer")
	b.answer("Save")
	<-editor.saving
	return func() {
		<-editor.saving
		b.awaitIdle()
		editor.hub.Closed(editor, "a")
	}
}

func (e *slowEditor) Change(_ context.Context, doc workspace.Document, _ []workspace.Change) error {
	doc.Version, doc.Text = 2, "mine\nagent\n"
	e.hub.Sync(e, doc)
	return nil
}

func (e *slowEditor) Save(_ context.Context, doc workspace.Document) error {
	e.saving <- struct{}{}
	e.saving <- struct{}{}
	return os.WriteFile(doc.Path, []byte(doc.Text), 0o600)
}

func (*slowEditor) Ping(context.Context) error { return nil }

func TestUndoKeepsThePersonsWorkThatWasSavedForACommand(t *testing.T) {
	b := newBench(t, "echo old > a")
	b.offerToSave()()
	b.mustUndo()
	assert.Equal(t, "mine\n", b.sh("cat a"))
}

func TestASlowCheckpointShowsAndCanBeCancelled(t *testing.T) {
	b := newBench(t, "echo old > a")
	defer b.world.HoldCheckpoints(b.Info().Cwd)()
	other := b.world.bench(t, b.world.create())
	for _, steps := range []string{"sh touch made", "job touch made\npause"} {
		other.submit(steps)
		other.await(func(s state.Snapshot) bool { return slices.ContainsFunc(s.Items, isCheckpoint) })
		other.Cancel()
		assert.False(t, slices.ContainsFunc(other.awaitIdle().Items, isCheckpoint))
		b.sh("test ! -e made")
	}
}

func isCheckpoint(item state.Item) bool { return item.Tool != nil && item.Tool.Name == "checkpoint" }

func TestRewindAndRedoAcrossARestart(t *testing.T) {
	b := newBench(t, "echo 0 > a")
	b.do(`write a "1"`)
	b.do(`write a "2"`, "summarise")
	second := b.view.Items[2].ID
	b.do(`write a "3"`)
	restart := func() {
		b.world.Close()
		w := openWorld(t, b.world.dir, b.world.cwd, act)
		b = w.bench(t, w.attach(b.ID()))
	}
	restart()
	assert.Contains(t, b.turn("/rewind "+second), "and 1 later turn")
	b.mustUndo()
	assert.Equal(t, "0\n", b.sh("cat a"))
	_, err := b.undo()
	require.ErrorContains(t, err, "no turn to undo")

	restart()
	b.turn("/redo")
	assert.Equal(t, "1", b.sh("cat a"))
	assert.Equal(t, "message 3", b.turn("go on"))
	b.do(`write a "4"`)
	assert.Contains(t, b.turn("/redo"), "a later turn has changed a")

	b.turn("/clear")
	b.mustUndo()
	assert.Equal(t, "message 1", b.turn("afresh"))
}

func TestUndoOfALongTurnLeavesClientsWithTheEarlierOnes(t *testing.T) {
	b := newBench(t, "")
	b.do("first")
	said := transcript(b.view)
	b.do("chatter")
	late := b.world.attach(b.ID())
	b.mustUndo()
	assert.Equal(t, said, transcript(late.catchUp()))
	assert.Equal(t, said, transcript(b.world.attach(b.ID()).view))
}

func TestAnOpenSpanIsStoredAsAGapUntilItEnds(t *testing.T) {
	b := newBench(t, "")
	resume := b.pause("watch", "sh echo x > made", "pause")
	gaps, err := b.world.store.Gaps(b.ID())
	require.NoError(t, err)
	assert.Len(t, gaps, 1, "what a crash would leave")
	resume()
	assert.Equal(t, []string{"made"}, b.mustUndo().Removed)
}

func TestChangesAreRevertedByFileOrHunk(t *testing.T) {
	b := newBench(t, `seq 30 > a; printf '\0' > bin; echo g > gone`)
	b.do(`sh sed 's/^2$/two/; s/^15$/fifteen/' a > x; mv x a; printf '\0\0' > bin; rm gone`)
	b.sh("echo mine >> a")
	changes, err := b.Changes(b.client)
	require.NoError(t, err)
	require.Len(t, changes, 3)
	assert.Equal(t, 2, changes[0].Diff.Added, "the person's line is not the session's")
	assert.Contains(t, changes[1].After, "(2 bytes, ")
	assert.True(t, changes[2].Diff.Deleted)

	var places []string
	for _, choice := range b.Complete(t.Context(), b.client, "/revert ").Choices {
		places = append(places, choice.Text)
	}
	assert.Equal(t, []string{"a", "a:2", "a:15", "bin", "gone"}, places)
	assert.Contains(t, b.turn("/revert a:25"), "changed nothing at line 25")
	b.turn("/revert a:15")
	b.turn("/revert gone")
	assert.Equal(t, "two\nmine\ng\n", b.sh("grep -h '[a-z]' a gone"))

	b.mustUndo()
	assert.Equal(t, b.sh(`seq 30; echo mine; printf '\0'; echo g`), b.sh("cat a bin gone"))
}

func TestTheSessionIsIdleOnceAnUndoIsShown(t *testing.T) {
	v := newWorld(t, echo).create()
	v.turn("hello")
	for range 20 {
		for _, command := range []string{"/undo", "/redo"} {
			sent := v.submit(command)
			shown := v.await(func(s state.Snapshot) bool { return s.ItemIndex(sent.ItemID) >= 0 })
			require.Equal(t, state.SessionIdle, shown.Session.Status)
		}
	}
}
