package workspace

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/language"
)

// plugin is an editor whose language server answers with the editor's name.
type plugin struct {
	Editor
	name, folder string
	// resumed, if it is set, holds up the editor until it is closed. slowness holds up only its server.
	resumed  chan struct{}
	slowness time.Duration
}

func attach(w *Workspace, name, folder string) *plugin {
	p := &plugin{name: name, folder: folder}
	w.hub.Follow(p, p)
	return p
}

func (p *plugin) FilesChanged()                        {}
func (p *plugin) TellOfDisk(*Workspace)                {}
func (p *plugin) Folders() []string                    { return []string{p.folder} }
func (p *plugin) Languages(*Workspace) language.Source { return p }

func (p *plugin) Ping(context.Context) error {
	if p.resumed != nil {
		<-p.resumed
	}
	return nil
}

func (p *plugin) Ask(context.Context, language.Question) (language.Answer, error) {
	time.Sleep(p.slowness)
	return language.Answer{Result: []byte(p.name)}, nil
}

func (p *plugin) Diagnose(_ context.Context, paths []string) (language.Report, error) {
	return language.Report{Checked: paths}, nil
}

// answerer returns who answers about a.go, and what the answer lacks.
func answerer(w *Workspace) string {
	answer, err := w.Languages().Ask(context.Background(), language.Question{Path: w.Resolve("a.go")})
	if err != nil {
		return err.Error()
	}
	return string(answer.Result) + answer.Partial
}

func TestTheEditorThatKnowsBestAnswers(t *testing.T) {
	w := folder(t, map[string]string{"a.go": "a", "b.go": "b", "c.txt": "c"})
	attach(w, "elsewhere", t.TempDir())
	assert.Equal(t, "no language server", answerer(w))
	assert.False(t, w.HasEditorServers())

	idle := attach(w, "idle", w.root)
	assert.Equal(t, "idle", answerer(w))
	working := attach(w, "working", w.root)
	w.hub.Sync(working, Document{Path: w.Resolve("c.txt"), URI: "c", Text: "typed"})
	assert.Equal(t, "working", answerer(w))
	prompted := w.hub.Open(w.root, idle)
	assert.Equal(t, "idle", answerer(prompted))

	w.hub.Sync(working, Document{Path: w.Resolve("b.go"), URI: "b", Text: "typed"})
	assert.Equal(t, "idle"+"another editor has unsaved changes in b.go", answerer(prompted))
	w.hub.Sync(working, Document{Path: w.Resolve("a.go"), URI: "a", Text: "typed"})
	assert.Equal(t, "working", answerer(prompted))
	w.hub.Closed(working, "")
	assert.Equal(t, "idle", answerer(w))
}

func TestACheckoutsEditorDoesNotAnswerForItsWorktrees(t *testing.T) {
	w := folder(t, map[string]string{".git/HEAD": "ref: refs/heads/main\n", ".git/worktrees/x/commondir": "../..\n",
		".git/worktrees/x/HEAD": "ref: refs/heads/x\n"})
	checkout := attach(w, "checkout", w.root)
	for _, dir := range []string{w.Resolve("inside"), RealPath(t.TempDir())} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".git"), []byte("gitdir: "+w.Resolve(".git/worktrees/x")), 0o600))
		worktree := w.hub.Open(dir, checkout)
		assert.Equal(t, "no language server", answerer(worktree))
		own := attach(w, "own", dir)
		assert.Equal(t, "own", answerer(worktree))
		w.hub.Closed(own, "")
	}
}

func TestASuspendedEditorIsPassedByAndASlowServerIsNot(t *testing.T) {
	w := folder(t, map[string]string{"a.go": "a"})
	synctest.Test(t, func(t *testing.T) {
		editor := attach(w, "editor", w.root)
		editor.slowness = 3 * answerWait
		assert.Equal(t, "editor", answerer(w))
		assert.False(t, w.hub.isSilent(editor))

		editor.resumed = make(chan struct{})
		paths := []string{w.Resolve("a.go")}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		report, err := w.Languages().Diagnose(ctx, paths)
		require.NoError(t, err)
		assert.Equal(t, paths, report.Served, "it may only be busy, so no other server starts yet")
		assert.Empty(t, report.Checked)
		assert.Contains(t, report.Partial, "suspended")

		time.Sleep(answerWait)
		began := time.Now()
		assert.Equal(t, "no language server", answerer(w))
		assert.Zero(t, time.Since(began))

		close(editor.resumed)
		synctest.Wait()
		assert.Equal(t, "editor", answerer(w))
	})
}

func TestASurveyNamesEachChangeOnce(t *testing.T) {
	w := folder(t, map[string]string{"kept": "k", "changed": "c", "gone": "g", ".gitignore": "ignored\n"})
	survey := Survey{Since: time.Now().Add(time.Hour)}
	changes := func() []DiskChange {
		found, err := survey.Changes(t.Context(), w, os.Environ())
		require.NoError(t, err)
		return found
	}
	later := survey.Since.Add(time.Hour)
	require.NoError(t, os.Chtimes(w.Resolve("kept"), later, later))
	assert.Equal(t, []DiskChange{{w.Resolve("kept"), Changed}}, changes())

	for _, name := range []string{"changed", "new", "ignored"} {
		require.NoError(t, os.WriteFile(w.Resolve(name), []byte("longer"), 0o600))
	}
	require.NoError(t, os.Remove(w.Resolve("gone")))
	want := []DiskChange{{w.Resolve("changed"), Changed}, {w.Resolve("new"), Created}, {w.Resolve("gone"), Deleted}}
	assert.Equal(t, want, changes())
	assert.Empty(t, changes())
}
