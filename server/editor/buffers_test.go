package editor_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

var (
	auto  = api.NewParams{Mode: state.ModeAuto}
	done  = scripted.Say("done")
	readA = scripted.Use("read", args{"path": "a.go"})
	catA  = scripted.Use("shell", args{"command": "cat a.go"})
)

func TestUnsavedTextIsSeenFromAnotherClient(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "😀 old\n")
	model := bed.Model(scripted.List(readA, scripted.Use("grep", args{"pattern": "new"}), done))
	open(t, bed, plain(), "a.go", "😀 old\n").Type(span(0, 3, 6), "new")
	open(t, bed, plain(), "never saved (1).go", "new too\n")

	require.Zero(t, bed.Run("run", "see @a.go").Code)
	assert.Contains(t, told(model, 0), "😀 new")
	assert.Contains(t, told(model, 1), "1\t😀 new\n")
	assert.Equal(t, "a.go:1:😀 new\nnever saved (1).go:1:new too\n", told(model, 2))
}

func TestUTF8PositionsAndWholeChanges(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(scripted.List(readA, done))
	editor := bed.Serve()
	assert.Contains(t, string(editor.Initialize(object{"general": object{"positionEncodings": []string{"utf-32", "utf-8"}}})), `"positionEncoding":"utf-8"`)
	doc := object{"uri": "file://" + bed.Path("a.go"), "version": 1, "text": ""}
	editor.Notify("textDocument/didChange", object{"textDocument": doc, "contentChanges": []object{{"text": "not open yet"}}})
	editor.Notify("textDocument/didOpen", object{"textDocument": doc})
	editor.Notify("textDocument/didChange", object{"textDocument": doc, "contentChanges": []object{
		{"text": "😀 old\n"}, {"range": span(0, 5, 99), "text": "new"},
	}})
	editor.NewSession(auto).Turn("go")
	assert.Contains(t, told(model, 1), "1\t😀 new\n")
}

func TestThePromptingEditorWinsElseTheLastToChange(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "disk\n")
	model := bed.Model(scripted.List(readA, done, readA, done, readA, done))
	first, second := open(t, bed, withPlugin(), "a.go", "disk\n"), open(t, bed, withPlugin(), "a.go", "disk\n")
	first.Type(span(0, 0, 4), "first")
	second.Type(span(0, 0, 4), "second")
	open(t, bed, withPlugin(), "a.go", "disk\n")

	first.NewSession(auto).Turn("go")
	bed.Run("run", "go")
	second.Notify("textDocument/didClose", object{"textDocument": object{"uri": second.uri}})
	second.NewSession(auto).Turn("go")
	for n, want := range map[int]string{1: "first", 3: "second", 5: "first"} {
		assert.Contains(t, told(model, n), "1\t"+want)
	}
}

func TestAnEditToASavedBufferIsOnDiskAndShown(t *testing.T) {
	for name, capabilities := range map[string]object{"with a plugin": withPlugin(), "plain": plain()} {
		t.Run(name, func(t *testing.T) {
			bed := testbed.New(t)
			bed.Write("a.go", "\xef\xbb\xbf😀 one\r\nkept\r\ntwo\r\n")
			model := bed.Model(scripted.List(edit("one\nkept\ntwo", "1\nkept\n2"), edit("2", "2\n3"), catA, done))
			b := open(t, bed, capabilities, "a.go", "😀 one\nkept\ntwo\n")
			b.NewSession(auto).Turn("go")

			assert.Equal(t, "\xef\xbb\xbf😀 1\r\nkept\r\n2\r\n3\r\n", bed.Read("a.go"))
			assert.Equal(t, "😀 1\nkept\n2\n3\n", b.Text())
			assert.Equal(t, [][]textEdit{{{span(0, 3, 6), "1"}, {span(2, 0, 3), "2"}}, {{span(3, 0, 0), "3\n"}}}, b.Applied())
			assert.Contains(t, told(model, 3), "3")
		})
	}
}

func TestABufferThatIsBehindTheDiskDoesNotHideIt(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\n")
	bed.Model(scripted.List(scripted.Use("shell", args{"command": "echo two >> a.go"}), edit("two", "2"), done))
	b := open(t, bed, withPlugin(), "a.go", "one\n")
	b.NewSession(auto).Turn("go")
	assert.Equal(t, []string{"one\n2\n", "one\n2\n"}, []string{bed.Read("a.go"), b.Text()})
}

// unsaved returns an editor in which the person has added a line to a.go.
func unsaved(t *testing.T, bed *testbed.Bed, capabilities object) *buffer {
	bed.Write("a.go", "one\n")
	b := open(t, bed, capabilities, "a.go", "one\n")
	b.Type(span(1, 0, 0), "mine\n")
	return b
}

func TestUnsavedWorkIsSavedOnlyWithConsent(t *testing.T) {
	for name, capabilities := range map[string]object{"with a plugin": withPlugin(), "plain": plain()} {
		t.Run(name, func(t *testing.T) {
			bed := testbed.New(t)
			model := bed.Model(scripted.List(edit("one", "1"), catA, catA, done, catA, done))
			b := unsaved(t, bed, capabilities)
			session := b.NewSession(auto)

			prompt := session.Send("go")
			session.Respond(session.AwaitApproval(), state.Answer{OptionID: state.OptionDeny})
			session.AwaitIdle(prompt)
			assert.Equal(t, []string{"one\n", "1\nmine\n"}, []string{bed.Read("a.go"), b.Text()})
			assert.Contains(t, told(model, 1), "The disk differs")
			assert.Contains(t, told(model, 3), "one\n\nThe disk differs")

			prompt = session.Send("again")
			session.Respond(session.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
			session.AwaitIdle(prompt)
			assert.Equal(t, "1\nmine\n", told(model, 5))
		})
	}
}

func TestSavingDoesNotOverwriteWhatChangedOnDisk(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(scripted.List(edit("one", "1"), catA, done))
	b := unsaved(t, bed, withPlugin())
	bed.Write("a.go", "pulled\none\n")
	session := b.NewSession(auto)
	prompt := session.Send("go")
	session.Respond(session.AwaitApproval(), state.Answer{OptionID: state.OptionAllow})
	assert.Contains(t, fmt.Sprint(session.AwaitIdle(prompt).Items), "it also changed on disk")
	assert.Equal(t, []string{"pulled\none\n", "1\nmine\n"}, []string{bed.Read("a.go"), b.Text()})
	assert.Contains(t, told(model, 2), "The disk differs")
}

func TestAnEditorThatDeclaresNothing(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "😀 one\r\nend")
	model := bed.Model(scripted.List(edit("one", "1"), done, edit("end", "x"), done, edit("mine", "2"), done))
	editor := bed.Serve()
	editor.Initialize(object{})
	doc := object{"uri": "file://" + bed.Path("a.go"), "version": 1, "text": "😀 one\r\nend"}
	editor.Notify("textDocument/didOpen", object{"textDocument": doc})
	session := editor.NewSession(auto)
	session.Turn("it cannot apply edits")
	assert.Equal(t, "😀 1\r\nend", bed.Read("a.go"))

	doc["version"] = 2
	editor.Notify("textDocument/didChange", object{"textDocument": doc, "contentChanges": []object{{"text": "😀 mine\r\nend"}}})
	editor.Notify("textDocument/didSave", object{"textDocument": doc}) // To another file.
	session.Turn("it has unsaved work")
	assert.Contains(t, told(model, 3), "the editor did not take the edit")

	editor.Handle("workspace/applyEdit", func(raw json.RawMessage) any {
		changes := decode[struct {
			Edit struct{ Changes map[string][]textEdit }
		}](t, raw).Edit.Changes
		assert.Equal(t, []textEdit{{span(0, 3, 7), "2"}}, changes[doc["uri"].(string)])
		return object{"applied": true}
	})
	session.Turn("it applies edits and reports none")
	assert.Contains(t, told(model, 5), "buffer alone")
	assert.Equal(t, "😀 1\r\nend", bed.Read("a.go"))
}

func TestAWholeWriteDoesNotReplaceUnsavedTextThatWasNotRead(t *testing.T) {
	bed := testbed.New(t)
	write := func(content string) scripted.Reply {
		return scripted.Use("write", args{"path": "a.go", "content": content})
	}
	model := bed.Model(scripted.List(readA, done, write("1\n"), readA, write("1\nmine\n"), write("2\nmine\n"), done))
	bed.Write("a.go", "one\n")
	b := open(t, bed, withPlugin(), "a.go", "one\n")
	session := b.NewSession(auto)
	session.Turn("read")
	b.Type(span(1, 0, 0), "mine\n")
	session.Turn("write")
	assert.Contains(t, told(model, 3), "read it first")
	assert.Contains(t, told(model, 4), "mine")
	assert.Equal(t, []string{"one\n", "2\nmine\n"}, []string{bed.Read("a.go"), b.Text()})
}

func TestARefusedEditFailsTheTool(t *testing.T) {
	for _, text := range []string{"one\n", "one\nmine\n"} {
		bed := testbed.New(t)
		bed.Write("a.go", "one\n")
		model := bed.Model(scripted.List(edit("one", "1"), done))
		b := open(t, bed, withPlugin(), "a.go", text)
		b.Handle("workspace/applyEdit", func(json.RawMessage) any { return object{"applied": false, "failureReason": "it is read-only"} })
		assert.Equal(t, state.ItemFailed, b.NewSession(auto).Turn("go").Items[1].Status)
		assert.Contains(t, told(model, 1), "it is read-only")
		assert.Equal(t, "one\n", bed.Read("a.go"))
	}
}

func TestAReadOnlyFileChangesNowhere(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\n")
	require.NoError(t, os.Chmod(bed.Path("a.go"), 0o400))
	model := bed.Model(scripted.List(edit("one", "1"), done))
	b := open(t, bed, withPlugin(), "a.go", "one\n")
	b.NewSession(auto).Turn("go")
	assert.Contains(t, told(model, 1), "cannot change a.go: it is read-only")
	assert.Equal(t, []string{"one\n", "one\n"}, []string{bed.Read("a.go"), b.Text()})
}

func TestTypingWhileAnApprovalWaitsIsNeitherLostNorSaved(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\ntwo\n")
	bed.Model(scripted.List(edit("one", "1"), done))
	b := open(t, bed, withPlugin(), "a.go", "one\ntwo\n")
	session := b.NewSession(api.NewParams{})
	prompt, approval := session.Send("go"), session.AwaitApproval()
	b.Type(span(2, 0, 0), "mine\n")
	session.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	session.AwaitIdle(prompt)
	assert.Equal(t, []string{"one\ntwo\n", "1\ntwo\nmine\n"}, []string{bed.Read("a.go"), b.Text()})
}

func TestTheModelIsToldWhenItsEditLeftWithTheEditor(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(scripted.List(edit("one", "1"), done, readA, done))
	b := unsaved(t, bed, withPlugin())
	session := b.NewSession(auto)
	session.Turn("go")
	b.Close()

	bed.Editor().Attach(session.ID).Turn("go on")
	assert.Contains(t, told(model, 2), "The disk counts again")
	assert.Equal(t, "1\tone\n", told(model, 3))
}

func TestDiagnostics(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\n")
	model := bed.Model(scripted.List(edit("one", "\nbroken"), scripted.Use("diagnostics", args{}), done))
	b := open(t, bed, withPlugin(), "a.go", "one\n")
	b.Handle("editor/diagnostics", func(json.RawMessage) any {
		line := strings.Count(b.Text(), "\n") - 1
		found := []api.Diagnostic{{URI: b.uri, Line: line, Severity: 1, Message: "was there"}}
		if line > 0 {
			found = append(found,
				api.Diagnostic{URI: b.uri, Severity: 2, Message: "blank"},
				api.Diagnostic{URI: b.uri, Line: 1, Severity: 1, Message: "undefined: broken", Source: "compiler"})
		}
		return api.DiagnosticsResult{Diagnostics: found, Checked: []string{b.uri}}
	})
	snapshot := bed.Editor().NewSession(auto).Turn("go")

	assert.Equal(t, "Edited a.go (+2 -1).\n\nNew errors after this edit:\na.go:2: error: undefined: broken (compiler)", told(model, 1))
	assert.Equal(t, "+2 -1, 1 new error", snapshot.Items[1].Tool.Summary)
	assert.Equal(t, "a.go:2: error: was there\na.go:2: error: undefined: broken (compiler)\na.go:1: warning: blank\n\nChecked 1 file.", told(model, 2))
}

func TestChangesSurviveARestart(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a.go", "one\r\n")
	bed.Write("same", "x")
	write := func(path, content string) scripted.Reply {
		return scripted.Use("write", args{"path": path, "content": content})
	}
	bed.Model(scripted.List(edit("one", "two"), edit("two", "three"), write("new", "n\n"), write("same", "y"), write("same", "x"), done))
	session := bed.Editor().NewSession(auto)
	session.Turn("go")
	session.Editor.Close()
	require.Zero(t, bed.Run("daemon", "stop").Code)

	assert.Equal(t, []state.FileChange{
		{Diff: state.Diff{Path: "a.go", Patch: "@@ -1 +1 @@\n-one\n+three\n", Added: 1, Removed: 1}, Before: "one\n", After: "three\n"},
		{Diff: state.Diff{Path: "new", Patch: "@@ -0,0 +1 @@\n+n\n", Added: 1, Created: true}, After: "n\n"},
	}, testbed.Call(bed.Editor(), api.SessionChanges, api.ChangesParams{SessionID: session.ID}).Files)
	assert.Contains(t, bed.Run("run", "-c", "/changes").Stdout, "a.go +1 -1\n@@ -1 +1 @@\n-one\n+three\n\nnew +1 -0\n")
}
