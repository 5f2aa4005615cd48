package editor_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

type (
	object = testbed.Object
	args   = scripted.Args
)

func withPlugin() object {
	return object{"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Editor: true}}}
}

func plain() object {
	return object{
		"workspace": object{"applyEdit": true, "workspaceEdit": object{"documentChanges": true}},
		"window":    object{"workDoneProgress": true, "showDocument": object{"support": true}},
	}
}

// buffer is an editor with one open file, which counts in UTF-16.
type buffer struct {
	*testbed.Editor
	t         *testing.T
	path, uri string

	mu      sync.Mutex
	text    string
	version int
	applied [][]textEdit
}

type textEdit struct {
	Range   api.Range `json:"range"`
	NewText string    `json:"newText"`
}

func span(line, from, to int) api.Range {
	return api.Range{Start: api.Position{Line: line, Character: from}, End: api.Position{Line: line, Character: to}}
}

func open(t *testing.T, bed *testbed.Bed, capabilities object, name, text string) *buffer {
	b := &buffer{Editor: bed.Serve(), t: t, path: bed.Path(name), uri: string(uri.File(bed.Path(name))), text: text, version: 1}
	b.Initialize(capabilities)
	b.Handle("workspace/applyEdit", b.applyEdit)
	b.Handle("window/workDoneProgress/create", func(json.RawMessage) any { return nil })
	b.Handle("editor/save", func(json.RawMessage) any {
		assert.NoError(t, os.WriteFile(b.path, []byte(b.Text()), 0o600))
		b.Notify("textDocument/didSave", object{"textDocument": object{"uri": b.uri}})
		return nil
	})
	b.Notify("textDocument/didOpen", object{"textDocument": object{"uri": b.uri, "languageId": "go", "version": 1, "text": text}})
	b.settle()
	return b
}

// settle returns once the server has handled all that was sent.
func (b *buffer) settle() { testbed.Call(b.Editor, api.SessionList, api.ListParams{}) }

func (b *buffer) Text() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text
}

func (b *buffer) Applied() [][]textEdit {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.applied
}

func (b *buffer) Type(at api.Range, text string) {
	b.mu.Lock()
	b.change([]textEdit{{at, text}})
	b.mu.Unlock()
	b.settle()
}

func (b *buffer) change(edits []textEdit) {
	var changes []object
	for _, edit := range slices.Backward(edits) {
		b.text = b.text[:b.offset(edit.Range.Start)] + edit.NewText + b.text[b.offset(edit.Range.End):]
		changes = append(changes, object{"range": edit.Range, "text": edit.NewText})
	}
	b.version++
	b.Notify("textDocument/didChange", object{"textDocument": object{"uri": b.uri, "version": b.version}, "contentChanges": changes})
}

func (b *buffer) offset(at api.Position) int {
	lines := strings.SplitAfter(b.text, "\n")
	return len(strings.Join(lines[:at.Line], "") + string(utf16.Decode(utf16.Encode([]rune(lines[at.Line]))[:at.Character])))
}

func (b *buffer) applyEdit(raw json.RawMessage) any {
	var params struct {
		Edit struct {
			DocumentChanges []struct {
				TextDocument struct {
					URI     string
					Version int
				}
				Edits []textEdit
			}
		}
	}
	assert.NoError(b.t, json.Unmarshal(raw, &params))
	b.mu.Lock()
	defer b.mu.Unlock()
	change := params.Edit.DocumentChanges[0]
	assert.Equal(b.t, b.uri, change.TextDocument.URI)
	if change.TextDocument.Version != b.version {
		return object{"applied": false, "failureReason": "it is read-only"}
	}
	b.applied = append(b.applied, change.Edits)
	b.change(change.Edits)
	return object{"applied": true}
}

// notified waits for a message of this method whose params hold text.
func (b *buffer) notified(method, text string) testbed.Message {
	b.t.Helper()
	return b.Await(method+" with "+text, func(m testbed.Message) bool { return m.Method == method && strings.Contains(string(m.Params), text) })
}

func decode[T any](t *testing.T, raw json.RawMessage) (value T) {
	require.NoError(t, json.Unmarshal(raw, &value))
	return value
}

func edit(old, replacement string) scripted.Reply {
	return scripted.Use("edit", args{"path": "a.go", "old": old, "new": replacement})
}

// told returns the last message of the model's nth request.
func told(model *scripted.Server, n int) string { return model.Requests()[n].Last().Text }
