//go:build unix

package e2e_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// The index of words leaves out what a word shares with the one before, so a mark's first letter is not looked for.
var marks = []string{"apromptmark", "breplymark", "ctitlemark", "ddraftmark", "eoutputmark", "fwrittenmark", "gcommandmark"}

func (w *world) marksLeft() (left []string) {
	for _, mark := range marks {
		if files := w.grep(mark[1:]); len(files) > 0 {
			w.t.Log(mark, files)
			left = append(left, mark)
		}
	}
	return left
}

func TestADeletedSessionLeavesNoText(t *testing.T) {
	for name, c := range map[string]struct {
		level    string
		worktree bool
	}{"by default": {}, "when traced": {level: "trace"}, "in a worktree": {worktree: true}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, say("keptreply"), write("a", "fwrittenmark"), shell("echo gcommandmark > b"),
				shell("yes eoutputmark | head -n 9000; echo 1 | tee a b"), say("breplymark"), say("still here"))
			w.Setenv("AGENTLS_LOG", c.level)
			w.Write("first", "")
			w.commitAll()
			kept := w.session("--mode", "auto")
			kept.Turn("keptprompt")
			s := kept.Editor.NewSession(api.NewParams{Worktree: c.worktree})
			s.Turn("apromptmark")
			s.Turn("/rename ctitlemark")
			if c.worktree {
				s.Turn("/worktree discard")
			}
			draft(s, 1, "ddraftmark")
			w.Run("sessions", "list") // It saves the draft.
			require.Equal(t, marks, w.marksLeft())

			pid := w.DaemonPID()
			require.Zero(t, w.Run("sessions", "delete", s.ID).Code)
			assert.Empty(t, w.marksLeft())
			// Git's objects are compressed, so it is their absence that shows.
			require.NoError(t, filepath.WalkDir(w.Root, func(path string, _ fs.DirEntry, _ error) error {
				assert.NotContains(t, path, s.ID)
				return nil
			}))
			assert.Equal(t, pid, w.DaemonPID())
			assert.Contains(t, w.Run("sessions", "list", "keptreply").Stdout, kept.ID)
			assert.Equal(t, "still here", last(kept.Turn("again")).Text)
			if c.level != "" {
				logged := w.Run("logs", "daemon", "-n", "9999").Stdout
				assert.Contains(t, logged, "keptprompt")
				assert.NotContains(t, logged, "     \n")
			}
		})
	}
}

func TestAForkKeepsItsOwnCopyOfADeletedSession(t *testing.T) {
	w := newWorld(t, shell("echo 1 > a"), say("breplymark"))
	w.Write("a", "fwrittenmark")
	s := w.session("--mode", "auto")
	s.Turn("apromptmark")
	fork := s.Editor.Attach(testbed.Call(s.Editor, api.SessionFork, params(s)).ID)
	require.Zero(t, w.Run("sessions", "delete", s.ID).Code)
	assert.Contains(t, w.Run("sessions", "list", "breplymark").Stdout, fork.ID)
	fork.Send("/undo")
	fork.Respond(fork.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	awaitText(t, fork, "Undid")
	assert.Equal(t, "fwrittenmark", w.Read("a"))
	require.NoError(t, os.Remove(w.Path("a")))
	require.Zero(t, w.Run("sessions", "delete", fork.ID).Code)
	assert.Empty(t, w.marksLeft())
}

func TestADeletedSessionOfTheReleaseLeavesNoText(t *testing.T) {
	w := newWorld(t)
	stored := w.restore("testdata/format-1")
	require.NoError(t, os.Remove(w.Path("notes.txt")))
	require.NoError(t, os.Remove(w.Path("copy.txt")))
	require.NotEmpty(t, w.grep("heron"))
	require.Zero(t, w.Run("sessions", "delete", stored.Session.ID).Code)
	assert.Empty(t, w.grep("heron"))
}
