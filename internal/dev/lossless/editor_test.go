//go:build unix

package lossless_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"

	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

type object = testbed.Object

// editor holds buffers as real ones do: with LF endings, saved as the file was found, and outliving the daemon.
type editor struct {
	*testbed.Editor
	t require.TestingT

	mu      sync.Mutex
	buffers map[string]*buffer // By path.
}

type buffer struct {
	text, loaded string
	crlf         bool
	version      int
}

func (b *buffer) unsaved() bool { return b.text != b.loaded }

func (b *buffer) onDisk(text string) string {
	if b.crlf {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func plain(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func (e *editor) connect(bed *testbed.Bed) {
	connection := bed.Serve("--mode", "auto")
	connection.Initialize(object{
		"general":      object{"positionEncodings": []string{"utf-8"}},
		"experimental": api.Experimental{Agentls: &api.Capabilities{Version: api.Version, Editor: true}},
	})
	connection.Handle("workspace/applyEdit", e.applyEdit)
	connection.Handle("editor/save", func(raw json.RawMessage) any {
		var params api.SaveParams
		assert.NoError(e.t, json.Unmarshal(raw, &params))
		e.save(uri.URI(params.URI).FsPath())
		return nil
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.Editor = connection
	for path, b := range e.buffers {
		if content, _ := os.ReadFile(path); !b.unsaved() {
			b.text, b.loaded = plain(string(content)), plain(string(content))
		}
		e.notify("didOpen", path, object{"text": b.text}, nil)
	}
}

func (e *editor) notify(what, path string, document object, changes []object) {
	document["uri"], document["version"] = uri.File(path), e.buffers[path].version
	e.Notify("textDocument/"+what, object{"textDocument": document, "contentChanges": changes})
}

// settle returns once the server has handled all that was sent.
func (e *editor) settle() { testbed.Call(e.Editor, api.SessionList, api.ListParams{Limit: 1}) }

func (e *editor) change(path, text string) {
	b := e.buffers[path]
	b.text, b.version = text, b.version+1
	e.notify("didChange", path, object{}, []object{{"text": text}})
}

// open returns the buffer's text, or false if there is no such file.
func (e *editor) open(path string) (string, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.buffers[path] == nil {
		content, err := os.ReadFile(path)
		if err != nil {
			return "", false
		}
		text := plain(string(content))
		e.buffers[path] = &buffer{text: text, loaded: text, crlf: len(text) < len(content), version: 1}
		e.notify("didOpen", path, object{"text": text}, nil)
	}
	return e.buffers[path].text, true
}

func (e *editor) typeIn(path, text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.change(path, text)
}

// loaded returns the file that a buffer's text started from.
func (e *editor) loaded(path string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.buffers[path].onDisk(e.buffers[path].loaded)
}

// save returns what it wrote.
func (e *editor) save(path string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	b := e.buffers[path]
	assert.NoError(e.t, os.WriteFile(path, []byte(b.onDisk(b.text)), 0o600))
	b.loaded = b.text
	e.notify("didSave", path, object{}, nil)
	return b.onDisk(b.text)
}

// reload has the buffers without unsaved changes follow the disk, and closes those whose file is gone.
func (e *editor) reload() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for path, b := range e.buffers {
		switch content, err := os.ReadFile(path); {
		case b.unsaved():
		case err != nil:
			e.notify("didClose", path, object{}, nil)
			delete(e.buffers, path)
		case plain(string(content)) != b.text:
			e.change(path, plain(string(content)))
			b.loaded = b.text
		}
	}
}

// unsaved returns the texts of the buffers with unsaved changes, by path.
func (e *editor) unsaved() map[string]string {
	e.mu.Lock()
	defer e.mu.Unlock()
	texts := map[string]string{}
	for path, b := range e.buffers {
		if b.unsaved() {
			texts[path] = b.text
		}
	}
	return texts
}

func (e *editor) applyEdit(raw json.RawMessage) any {
	var params struct {
		Edit struct {
			DocumentChanges []struct {
				TextDocument struct {
					URI     uri.URI
					Version int
				}
				Edits []struct {
					Range   api.Range
					NewText string
				}
			}
		}
	}
	assert.NoError(e.t, json.Unmarshal(raw, &params))
	e.mu.Lock()
	defer e.mu.Unlock()
	change := params.Edit.DocumentChanges[0]
	path := change.TextDocument.URI.FsPath()
	b := e.buffers[path]
	if b == nil || b.version != change.TextDocument.Version {
		return object{"applied": false}
	}
	lines, text := strings.SplitAfter(b.text, "\n"), b.text
	offset := func(at api.Position) int { return len(strings.Join(lines[:at.Line], "")) + at.Character }
	for _, edit := range slices.Backward(change.Edits) {
		text = text[:offset(edit.Range.Start)] + edit.NewText + text[offset(edit.Range.End):]
	}
	e.change(path, text)
	return object{"applied": true}
}
