package writer_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/store"
	"agentls/session/workspace"
	"agentls/session/writer"
)

type bench struct {
	*testing.T
	*writer.Writer
	job writer.Job
}

func newBench(t *testing.T, setup string) bench {
	db, err := store.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	require.NoError(t, db.Save(session.Batch{Record: session.Record{Session: state.Session{ID: "s"}}}))
	b := bench{T: t, Writer: writer.New(db, &checkpoint.Keeper{})}
	b.job = writer.Job{SessionID: "s", Files: workspace.NewHub().Open(t.TempDir(), nil), Commit: b.End}
	b.sh(setup)
	return b
}

func (b bench) sh(script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = b.job.Files.Root()
	output, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", output)
	return string(output)
}

func (b bench) path(name string) string { return filepath.Join(b.job.Files.Root(), name) }

func (b bench) tree() map[string]string {
	all := map[string]string{}
	require.NoError(b, filepath.Walk(b.job.Files.Root(), func(path string, info fs.FileInfo, err error) error {
		version, _ := checkpoint.Read(path)
		all[b.job.Files.Display(path)] = fmt.Sprint(info.Mode(), " ", string(version.Content))
		return err
	}))
	return all
}

func (b bench) move(name string, after checkpoint.Version) writer.Move {
	before, err := checkpoint.Read(b.path(name))
	require.NoError(b, err)
	return writer.Move{Change: checkpoint.Change{Path: b.path(name), Before: before, After: after}}
}

func file(mode fs.FileMode, text string) checkpoint.Version {
	return checkpoint.NewVersion(mode, []byte(text))
}

const everyKind = "echo a > a; echo l > locked; chmod 444 locked; mkdir dir; echo f > dir/f; ln -s a link; echo k > kind; echo z > z"

func (b bench) everyKindOfMove() []writer.Move {
	return []writer.Move{
		b.move("a", checkpoint.Version{}), b.move("locked", file(0o444, "new")), b.move("dir/f", checkpoint.Version{}), b.move("dir", file(0o600, "a file")),
		b.move("link", file(fs.ModeSymlink, "z")), b.move("kind", checkpoint.Version{}), b.move("kind/deep/new", file(0o700, "n")), b.move("z", file(0o644, "Z")),
	}
}

func TestAWriteThatFailsAtItsEndChangesNothing(t *testing.T) {
	b := newBench(t, everyKind)
	before, job := b.tree(), b.job
	job.Commit = func(string, []checkpoint.Change) error { return errors.New("no room") }
	require.ErrorContains(t, b.Write(t.Context(), job, b.everyKindOfMove()), "no room")
	assert.Equal(t, before, b.tree())

	moves := b.everyKindOfMove()
	b.sh("echo mine > z")
	before = b.tree()
	require.ErrorIs(t, b.Write(t.Context(), b.job, moves), writer.ErrConflict)
	assert.Equal(t, before, b.tree())

	require.NoError(t, b.Write(t.Context(), b.job, b.everyKindOfMove()))
	assert.Equal(t, "newa filenZ", b.sh("test ! -e a; cat locked dir kind/deep/new link"))
	resumed, err := b.Resume("s", b.job.Files)
	require.NoError(t, err)
	assert.Zero(t, resumed, "all three writes have ended")
}

// dying is a context that ends the goroutine, as a kill would, when it has been asked so many times.
type dying struct {
	context.Context
	left *int
}

func (d dying) Err() error {
	if *d.left--; *d.left < 0 {
		runtime.Goexit()
	}
	return nil
}

func TestAKillBeforeAnyStepIsTakenBack(t *testing.T) {
	for steps, finished := 1, false; !finished; steps++ {
		b := newBench(t, everyKind)
		before, job := b.tree(), b.job
		job.Commit = func(string, []checkpoint.Change) error {
			finished = true
			runtime.Goexit()
			return nil
		}
		var killed sync.WaitGroup
		killed.Go(func() {
			assert.Fail(t, "it returned", b.Write(dying{t.Context(), new(steps)}, job, b.everyKindOfMove()))
		})
		killed.Wait()
		b.sh("echo half > .agentls-ABCDEFGHIJ")

		resumed, err := b.Resume("s", b.job.Files)
		require.NoError(t, err)
		require.Equal(t, before, b.tree(), "killed before step %d", steps)
		require.Empty(t, resumed.Left)
		require.False(t, finished && steps < 10, "there are more steps than that")
	}
}

func TestResumeLeavesWhatHasChangedSinceTheKill(t *testing.T) {
	b := newBench(t, "echo a > a; echo b > b")
	b.job.Commit = func(string, []checkpoint.Change) error { return nil } // It never ends the write.
	require.NoError(t, b.Write(t.Context(), b.job, []writer.Move{b.move("a", file(0o644, "A\n")), b.move("b", file(0o644, "B\n"))}))
	b.sh("echo mine >> b")
	resumed, err := b.Resume("s", b.job.Files)
	require.NoError(t, err)
	assert.Equal(t, writer.Resumed{Restored: []string{"a"}, Left: []string{"b"}}, resumed)
	assert.Equal(t, "a\nB\nmine\n", b.sh("cat a b"))
}

func (b bench) replacing(name, old, replacement string) workspace.Edit {
	path := b.job.Files.Resolve(name)
	before, err := os.ReadFile(path)
	require.NoError(b, err)
	return workspace.Edit{Path: path, Before: before, After: []byte(strings.Replace(string(before), old, replacement, 1))}
}

func TestEditsOfOneFileAtOnceAllLand(t *testing.T) {
	b := newBench(t, `printf 'a\n-\nb\n-\nc\n-\nd\n' > a`)
	var edits []workspace.Edit
	for _, letter := range []string{"a", "b", "c", "d"} {
		edits = append(edits, b.replacing("a", letter, strings.ToUpper(letter)))
		edits = append(edits, workspace.Edit{Path: b.path("new/" + letter), After: []byte(letter), Created: true})
	}
	var all sync.WaitGroup
	for _, edit := range edits {
		all.Go(func() {
			_, err := b.Edit(t.Context(), b.job, edit)
			assert.NoError(t, err)
		})
	}
	all.Wait()
	assert.Equal(t, "A\n-\nB\n-\nC\n-\nD\nabcd", b.sh("cat a new/*"))
}

func TestAnEditKeepsModeLinksAndIdentity(t *testing.T) {
	b := newBench(t, "echo one > script; chmod 750 script; ln -s script link; ln script hard")
	_, err := b.Edit(t.Context(), b.job, b.replacing("link", "one", "1"))
	require.NoError(t, err)
	tree := b.tree()
	assert.Equal(t, []string{"-rwxr-x--- 1\n", "-rwxr-x--- 1\n"}, []string{tree["script"], tree["hard"]})
	assert.Equal(t, "script\n", b.sh("readlink link"))
}
