package undo

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
	"agentls/session/history"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// fake is all that an undoer needs: two turns, of which the last changed a.txt. It writes nothing.
type fake struct {
	Store
	Worktree
	path    string
	entries []Entry
	answer  string

	undone  Undo
	asked   []state.Approval
	shown   []state.Item
	moves   []writer.Move
	commits []Commit
}

func (f *fake) Entries(string) ([]Entry, error)       { return f.entries, nil }
func (*fake) Gaps(string) (map[string]string, error)  { return nil, nil }
func (f *fake) LastUndo(string) (Undo, error)         { return f.undone, nil }
func (*fake) Missing() error                          { return nil }
func (*fake) AppliedTo([]string) *workspace.Workspace { return nil }
func (*fake) ResetBase(context.Context, string)       {}

func (*fake) Reopen(context.Context, []string) (string, error) { return "", nil }

func (*fake) Past() (history.Past, error) {
	var log history.Log
	var items []state.Item
	for _, turn := range []string{"first", "second"} {
		log.Add(turn, history.Message{Role: history.RoleUser})
		items = append(items, state.Item{ID: turn, Kind: state.ItemUser, TurnID: turn, Text: "the " + turn + " prompt"})
	}
	return history.Past{Items: items, Messages: log.Messages(), Head: log.Head()}, nil
}

func (f *fake) Commit(commit Commit) error {
	f.commits = append(f.commits, commit)
	return nil
}

func (f *fake) Ask(_ context.Context, question state.Approval, _ ...workspace.Edit) (state.Answer, error) {
	f.asked = append(f.asked, question)
	return state.Answer{OptionID: f.answer}, nil
}

func (f *fake) Show(item state.Item) func() {
	f.shown = append(f.shown, item)
	return func() {}
}

func (f *fake) Write(_ context.Context, job writer.Job, moves []writer.Move) error {
	f.moves = moves
	return job.Commit("write", []checkpoint.Change{moves[0].Change})
}

func (f *fake) put(t *testing.T, text string) checkpoint.Version {
	require.NoError(t, os.WriteFile(f.path, []byte(text), 0o600))
	version, err := checkpoint.Read(f.path)
	require.NoError(t, err)
	return version
}

func newUndoer(t *testing.T, origin checkpoint.Origin) (Undoer, *fake) {
	dir := workspace.RealPath(t.TempDir())
	f := &fake{path: filepath.Join(dir, "a.txt")}
	change := checkpoint.Change{Path: f.path, Origin: origin, Before: f.put(t, "old\n"), After: f.put(t, "new\n")}
	f.entries = EntriesOf("second", []checkpoint.Change{change})
	journal := Journal{Store: f, Files: workspace.NewHub().Open(dir, nil)}
	return Undoer{Journal: journal, Writer: f, Conversation: f, Worktree: f, Mask: func(s string) string { return s }}, f
}

func TestAnUndoCommitsTheFilesAndTheConversationTogether(t *testing.T) {
	undoer, f := newUndoer(t, checkpoint.Exact)
	result, err := undoer.Rewind(t.Context(), "")
	require.NoError(t, err)

	assert.Empty(t, f.shown, "nothing was in doubt")
	assert.Equal(t, "old\n", string(f.moves[0].After.Content))
	require.Len(t, f.commits, 1)
	assert.Equal(t, "write", f.commits[0].WriteID)
	assert.Equal(t, "second", f.commits[0].Removed[0].ID)
	assert.EqualValues(t, 1, *f.commits[0].Head)
	assert.Equal(t, []string{"the second prompt"}, result.Retyped.Prompts)
	assert.Equal(t, []string{"a.txt"}, result.Undone.Restored)
}

func TestAnUncertainChangeIsShownFirstAndMayBeKept(t *testing.T) {
	undoer, f := newUndoer(t, checkpoint.Meanwhile)
	f.answer = state.OptionDeny
	_, err := undoer.Rewind(t.Context(), "")
	assert.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, f.commits)
	require.Len(t, f.shown, 1)
	assert.Contains(t, f.shown[0].Notice.Diffs[0].Patch, "-new\n+old")
}

func TestLaterWorkInTheSameLinesStopsARevert(t *testing.T) {
	undoer, f := newUndoer(t, checkpoint.Exact)
	f.put(t, "the person's\n")
	_, err := undoer.Revert(t.Context(), "a.txt", 0)
	assert.True(t, problem.Is(err, problem.Conflict), err)
	assert.Empty(t, f.moves)
}

func TestAButtonsUndoAndRedoAskFirst(t *testing.T) {
	undoer, f := newUndoer(t, checkpoint.Exact)
	undoer.Confirm, f.answer = true, state.OptionDeny
	_, err := undoer.Rewind(t.Context(), "")
	assert.ErrorIs(t, err, context.Canceled)
	f.undone = Undo{ID: "second", Reverted: "the changes to a.txt"}
	_, err = undoer.Redo(t.Context())
	assert.ErrorIs(t, err, context.Canceled)

	assert.Empty(t, f.moves)
	require.Len(t, f.asked, 2)
	assert.Equal(t, `Undo "the second prompt"? It takes back the changes to a.txt.`, f.asked[0].Title+" "+f.asked[0].Reason)
	assert.Equal(t, "Redo the changes to a.txt? It changes a.txt.", f.asked[1].Title+" "+f.asked[1].Reason)
}
