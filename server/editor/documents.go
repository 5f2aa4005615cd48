package editor

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentls/internal/base/problem"
	"agentls/session/workspace"
)

// SyncParams are the params of didOpen, didChange, didSave and didClose. Unlike
// the protocol package's, they keep a URI as the editor spells it.
type SyncParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int32  `json:"version,omitzero"`
		Text    string `json:"text,omitzero"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Range *protocol.Range `json:"range,omitzero"`
		Text  string          `json:"text"`
	} `json:"contentChanges,omitzero"`
}

// DidOpen starts to mirror a document. One that is no file has no Path, and no agent sees it.
func (e *Editor) DidOpen(params SyncParams) error {
	item := params.TextDocument
	name, err := uri.Parse(item.URI)
	if err != nil {
		return err
	}
	doc := workspace.Document{URI: item.URI, Text: item.Text, Version: item.Version}
	if name.IsFile() {
		doc.Path = name.FsPath()
	}
	e.keep(doc)
	return nil
}

// DidChange applies changes in order.
func (e *Editor) DidChange(params SyncParams) error {
	doc, err := e.document(params.TextDocument.URI)
	if err != nil {
		return err
	}
	for _, change := range params.ContentChanges {
		start, end := 0, len(doc.Text)
		if change.Range != nil {
			start, end = e.encoding.span(doc.Text, *change.Range)
		}
		doc.Text = doc.Text[:start] + change.Text + doc.Text[end:]
	}
	doc.Version = params.TextDocument.Version
	e.keep(doc)
	return nil
}

// DidSave notes that a document has no unsaved changes. An editor may also name a file that it has not opened.
func (e *Editor) DidSave(params SyncParams) error {
	name, err := uri.Parse(params.TextDocument.URI)
	if err != nil || !name.IsFile() {
		return err
	}
	if doc, err := e.document(params.TextDocument.URI); err == nil {
		e.hub.Saved(e, doc)
	} else {
		e.hub.SavedUnopened(name.FsPath())
	}
	return nil
}

// DidClose forgets a document, so that its file is read from the disk again.
func (e *Editor) DidClose(params SyncParams) error {
	doc, err := e.document(params.TextDocument.URI)
	if err != nil {
		return err
	}
	e.mu.Lock()
	delete(e.docs, key(doc.URI))
	e.mu.Unlock()
	e.hub.Closed(e, doc.URI)
	return nil
}

// Close closes all documents for good.
func (e *Editor) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.docs = nil
	e.hub.Closed(e, "")
}

func (e *Editor) keep(doc workspace.Document) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.docs == nil {
		return
	}
	e.docs[key(doc.URI)] = doc
	if doc.Path != "" {
		e.hub.Sync(e, doc)
	}
}

func (e *Editor) document(name string) (workspace.Document, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	doc, open := e.docs[key(name)]
	if !open {
		return doc, problem.InvalidParams.Errorf("%s is not open; send textDocument/didOpen first", name)
	}
	return doc, nil
}

// key is the same for all spellings of a URI, and empty for an invalid one.
func key(name string) uri.URI {
	canonical, _ := uri.Parse(name)
	return canonical
}
