package editor_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func (b *buffer) save() {
	require.NoError(b.t, os.WriteFile(b.path, []byte(b.Text()), 0o600))
	b.Notify("textDocument/didSave", object{"textDocument": object{"uri": b.uri}})
	b.settle()
}

func changes(s *testbed.Session) []state.FileChange {
	return testbed.Call(s.Editor, api.SessionChanges, api.ChangesParams{SessionID: s.ID}).Files
}

func undo(s *testbed.Session) state.Undone {
	return testbed.Call(s.Editor, api.SessionUndo, api.SessionParams{SessionID: s.ID})
}

func TestWhatAnEditorSavesDuringACommandIsThePersons(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\ntwo\nthree\n")
	bed.Model(scripted.List(scripted.Use("shell", args{
		"command": "sed -i s/one/1/ a.go; echo started; until test -e ../go; do sleep 0.01; done; sed -i s/two/2/ a.go",
	}), done))
	b, fresh := open(t, bed, withPlugin(), "a.go", "one\ntwo\nthree\n"), open(t, bed, withPlugin(), "new.go", "")
	s := b.NewSession(auto)
	prompt := s.Send("go")
	s.Await("the command", func(now state.Snapshot) bool { return len(now.Items) > 1 && now.Items[1].Text != "" })
	b.Type(span(0, 0, 3), "1") // It loads the command's change.
	b.Type(span(3, 0, 0), "mine\n")
	b.save()
	fresh.Type(span(0, 0, 0), "all mine\n")
	fresh.save()
	bed.Write("../go", "")
	s.AwaitIdle(prompt)

	listed := changes(s)
	require.Len(t, listed, 1)
	assert.Equal(t, "one\ntwo\nthree\nmine\n", listed[0].Before)
	assert.Equal(t, []string{"a.go"}, undo(s).Restored)
	assert.Equal(t, []string{"one\ntwo\nthree\nmine\n", "all mine\n"}, []string{bed.Read("a.go"), bed.Read("new.go")})
	assert.Equal(t, bed.Read("a.go"), b.Text())
}

func TestASaveThatIsReportedAfterTheCommandIsThePersonsToo(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\n")
	// To a checkpoint, this is the editor's write. Its typing is reported late as well.
	bed.Model(scripted.List(scripted.Use("shell", args{"command": "echo mine >> a.go"}), done))
	b := open(t, bed, withPlugin(), "a.go", "one\n")
	s := b.NewSession(auto)
	s.Turn("go")
	b.Type(span(1, 0, 0), "mine\n")
	require.Len(t, changes(s), 1, "so far it is a reload")
	b.Notify("textDocument/didSave", object{"textDocument": object{"uri": b.uri}})
	assert.Empty(t, changes(s))
	assert.Empty(t, undo(s).Restored)
	assert.Equal(t, "one\nmine\n", bed.Read("a.go"))
}

func TestASaveThatIsQuickerThanTheServerIsThePersons(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\n")
	bed.Model(scripted.List(scripted.Use("shell", args{"command": "echo mine >> a.go"}), done))
	s := bed.Editor().NewSession(auto)
	s.Turn("go")
	// As with :cdo and :update, the file is written before the server has heard that it is open.
	b := open(t, bed, withPlugin(), "a.go", "one\n")
	b.Type(span(1, 0, 0), "mine\n")
	b.Notify("textDocument/didSave", object{"textDocument": object{"uri": b.uri}})
	b.settle()
	assert.Empty(t, changes(s))
}

func TestARevertInAnUnsavedBufferIsSaidAndSettled(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\ntwo\n")
	bed.Model(scripted.List(edit("one", "1"), done))
	b := open(t, bed, withPlugin(), "a.go", "one\ntwo\n")
	s := b.NewSession(auto)
	s.Turn("go")
	b.Type(span(2, 0, 0), "mine\n")

	revert := api.RevertParams{SessionID: s.ID, Path: "a.go"}
	testbed.Call(b.Editor, api.SessionRevert, revert)
	b.notified("window/showMessage", "in the editor, which has unsaved changes")
	assert.Empty(t, changes(s))
	assert.Contains(t, testbed.Refused(b.Editor, api.SessionRevert, revert).Message, "not among")
	assert.Equal(t, []string{"1\ntwo\n", "one\ntwo\nmine\n"}, []string{bed.Read("a.go"), b.Text()})
	b.Notify("textDocument/didClose", object{"textDocument": object{"uri": b.uri}})
	assert.Len(t, changes(s), 1, "closed unsaved, the file has the edit again")
}

func TestAnEditIsUndoneInTheEditorWhereItWasMade(t *testing.T) {
	for _, typedAt := range []api.Range{span(1, 0, 0), span(0, 0, 3)} {
		bed := testbed.New(t)
		bed.Model(scripted.List(edit("one", "1"), done))
		first := unsaved(t, bed, withPlugin())
		second := open(t, bed, withPlugin(), "a.go", "one\n")
		s := first.NewSession(auto)
		s.Turn("go")
		second.Type(typedAt, "theirs")
		typed := second.Text()

		assert.Equal(t, []string{"a.go"}, undo(second.Attach(s.ID)).Unsaved)
		assert.Equal(t, []string{"one\nmine\n", typed, "one\n"}, []string{first.Text(), second.Text(), bed.Read("a.go")})
	}
}

func TestAWorktreeIsAppliedToAnUnsavedBuffer(t *testing.T) {
	testbed.Need(t, "git")
	bed := testbed.New(t)
	bed.Model(scripted.List(edit("one", "1"), done))
	b := unsaved(t, bed, withPlugin())
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm first")
	git.Dir, git.Env = bed.Dir, bed.Env
	require.NoError(t, git.Run())
	s := b.NewSession(api.NewParams{Mode: state.ModeAuto, Worktree: true})
	s.Turn("go")

	items := s.Turn("/worktree apply").Items
	assert.Contains(t, items[len(items)-1].Text, "Applied in the editor, which has unsaved changes: a.go")
	assert.Equal(t, []string{"one\n", "1\nmine\n"}, []string{bed.Read("a.go"), b.Text()}, "the next save is no conflict")
	kept := testbed.Call(b.Editor, api.ChatComplete, api.CompleteParams{SessionID: s.ID, Text: "/recover applied"}).Choices
	assert.Len(t, kept, 1, "closing the buffer would lose the work")
	undo(s)
	assert.Equal(t, "one\nmine\n", b.Text())
}

// freeze has the editor sit on the edits that it is sent, until thaw.
func (b *buffer) freeze() (asked <-chan struct{}, thaw func()) {
	came, thawed := make(chan struct{}), make(chan struct{})
	first := sync.OnceFunc(func() { close(came) })
	b.Handle("workspace/applyEdit", func(raw json.RawMessage) any {
		first()
		<-thawed
		return b.applyEdit(raw)
	})
	thaw = sync.OnceFunc(func() { close(thawed) })
	b.t.Cleanup(thaw)
	return came, thaw
}

// awaitEdits returns once the editor has applied so many.
func (b *buffer) awaitEdits(count int) {
	require.Eventually(b.t, func() bool { return len(b.Applied()) >= count }, testbed.Patience, 10*time.Millisecond)
}

func TestAFrozenEditorHoldsUpNeitherCancelNorOtherSessions(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(scripted.List(edit("one", "1"), scripted.Use("shell", args{"command": "echo x > other"}), done))
	b := unsaved(t, bed, withPlugin())
	asked, thaw := b.freeze()
	s := bed.Editor().NewSession(auto)
	prompt := s.Send("go")
	<-asked

	bed.Editor().NewSession(auto).Turn("a command, with its checkpoints")
	testbed.Call(s.Editor, api.ChatCancel, api.SessionParams{SessionID: s.ID})
	assert.Equal(t, "cancelled", s.AwaitIdle(prompt).Items[1].Tool.Summary, "the editor has had no time to be given up on")

	thaw()
	b.awaitEdits(2)
	assert.Equal(t, "one\nmine\n", b.Text(), "the edit that landed late is taken back")
	assert.Empty(t, changes(s))
}

func TestEditsGoToTheDiskPastAFrozenEditorWhichCatchesUp(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("a.go", "one\ntwo\n")
	bed.Model(scripted.List(edit("one", "1"), edit("two", "2"), done))
	b := open(t, bed, withPlugin(), "a.go", "one\ntwo\n")
	_, thaw := b.freeze()
	s := bed.Editor().NewSession(auto)
	s.Turn("go")
	assert.Equal(t, "1\n2\n", bed.Read("a.go"))

	b.Handle("editor/save", func(json.RawMessage) any { return nil }) // The disk has the text.
	thaw()
	b.notified("editor/save", "a.go")
	assert.Equal(t, "1\n2\n", b.Text())
	undo(s)
	assert.Equal(t, []string{"one\ntwo\n", "one\ntwo\n"}, []string{bed.Read("a.go"), b.Text()})
}

func TestAFileInAnyEncodingIsSavedOrNotAsTheEditorSays(t *testing.T) {
	const shiftJIS = "\x93\xfa\x96\x7b\none\n"
	bed := testbed.New(t)
	bed.Write("a.go", shiftJIS)
	model := bed.Model(scripted.List(edit("one", "1"), done, edit("1", "é"), edit("1", "2"), done))
	b := open(t, bed, withPlugin(), "a.go", "日本\none\n")
	s := b.NewSession(auto)
	s.Turn("go")
	assert.Equal(t, "\x93\xfa\x96\x7b\n1\n", bed.Read("a.go"))

	b.Type(span(1, 0, 3), "1") // It loads the file again.
	b.Type(span(0, 2, 2), "語")
	s.Turn("again")
	assert.Contains(t, told(model, 3), "not UTF-8")
	assert.Equal(t, []string{"\x93\xfa\x96\x7b\n1\n", "日本語\n2\n"}, []string{bed.Read("a.go"), b.Text()})
}
