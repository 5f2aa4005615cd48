// Package editor is the part of a connection that is plain LSP: documents and
// edits to them, code actions, and following a turn with messages and progress.
package editor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentls/internal/base/environ"
	"agentls/internal/base/rpc"
	"agentls/server/api"
	"agentls/session/workspace"
)

// An editor that takes longer than this over a request has stopped, or shows a dialog.
const (
	showTimeout  = 30 * time.Second
	queryTimeout = 3 * time.Second
)

// Editor is the editor at the other end of a connection.
type Editor struct {
	conn      *rpc.Conn
	hub       *workspace.Hub
	env       environ.Env
	connected time.Time

	// Negotiate sets these, before anything reads them.
	encoding                             encoding
	versionedEdits, progress, extensions bool
	// plain tells that it knows nothing of agentls.
	plain bool

	telling atomic.Bool // Set while editor/filesChanged waits for its turn at sending.
	sending sync.Mutex

	folders atomic.Pointer[[]folder]

	surveying chan struct{}                // Holds a value while surveys is in use.
	surveys   map[string]*workspace.Survey // By root.

	mu   sync.Mutex
	docs map[uri.URI]workspace.Document // Nil once closed.
}

// New returns an editor with no documents.
func New(conn *rpc.Conn, hub *workspace.Hub, env environ.Env) *Editor {
	return &Editor{
		conn: conn, hub: hub, env: env, connected: time.Now(), encoding: utf16Units,
		surveying: make(chan struct{}, 1), surveys: map[string]*workspace.Survey{},
		docs: map[uri.URI]workspace.Document{},
	}
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// Negotiate notes what the editor can do, and returns what the server does for it.
func (e *Editor) Negotiate(client protocol.ClientCapabilities) protocol.ServerCapabilities {
	var ours api.Experimental
	_ = rpc.Unmarshal(client.Experimental, &ours) // Without our key it is a plain editor.
	edits := orZero(orZero(client.Workspace).WorkspaceEdit)
	e.versionedEdits = orZero(edits.DocumentChanges) || len(edits.ResourceOperations) > 0 || ours.Agentls != nil
	e.progress = orZero(orZero(client.Window).WorkDoneProgress)
	e.extensions, e.plain = orZero(ours.Agentls).Editor, ours.Agentls == nil
	if e.extensions {
		e.hub.Follow(e, e)
	}
	if slices.Contains(orZero(client.General).PositionEncodings, protocol.PositionEncodingKindUTF8) {
		e.encoding = utf8Units
	}
	return protocol.ServerCapabilities{
		PositionEncoding: protocol.PositionEncodingKind(e.encoding),
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
		},
		CodeActionProvider:     protocol.Boolean(true),
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commandNames()},
	}
}

// FilesChanged implements workspace.Plugin. While the editor does not read, changes share one message.
func (e *Editor) FilesChanged() {
	if !e.telling.Swap(true) {
		go func() {
			e.sending.Lock()
			defer e.sending.Unlock()
			e.telling.Store(false)
			// It fails once the editor has gone.
			_ = e.conn.Notify(context.Background(), string(api.EditorFilesChanged), struct{}{})
		}()
	}
}

// Change implements workspace.Editor. One workspace edit is one undo step.
func (e *Editor) Change(ctx context.Context, doc workspace.Document, changes []workspace.Change) error {
	// Not every editor checks the version, so it is checked here too.
	if now, err := e.document(doc.URI); err != nil || now.Version != doc.Version {
		return errors.New("the buffer changed just then; read it again")
	}
	edits := e.encoding.textEdits(doc.Text, changes)
	edit := protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{uri.URI(doc.URI): edits}}
	if e.versionedEdits {
		versioned := &protocol.TextDocumentEdit{}
		versioned.TextDocument.URI, versioned.TextDocument.Version = uri.URI(doc.URI), &doc.Version
		for i := range edits {
			versioned.Edits = append(versioned.Edits, &edits[i])
		}
		edit = protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{versioned}}
	}
	var result protocol.ApplyWorkspaceEditResult
	params := &protocol.ApplyWorkspaceEditParams{Label: new("agentls"), Edit: edit}
	err := e.ask(ctx, protocol.MethodWorkspaceApplyEdit, params, &result)
	switch {
	case err != nil || result.Applied:
		return err
	case result.FailureReason != nil:
		return fmt.Errorf("it refused: %s", *result.FailureReason)
	}
	return errors.New("it refused")
}

// Save implements workspace.Editor.
func (e *Editor) Save(ctx context.Context, doc workspace.Document) error {
	if !e.extensions {
		return errors.ErrUnsupported
	}
	return e.ask(ctx, string(api.EditorSave), api.SaveParams{URI: doc.URI, Version: int(doc.Version)}, nil)
}

// Ping implements workspace.Editor. Any answer will do, so it asks about a document that no editor has.
func (e *Editor) Ping(ctx context.Context) error {
	if !e.extensions {
		return errors.ErrUnsupported
	}
	return e.ask(ctx, string(api.EditorDiagnostics), api.DiagnosticsParams{URI: "agentls:ping"}, nil)
}

// call is ask with a time limit.
func (e *Editor) call(ctx context.Context, limit time.Duration, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := e.ask(ctx, method, params, result)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the editor gave no answer to %s in %s", method, limit)
	}
	return err
}

// ask sends a request, which the editor is told to drop if ctx ends first.
func (e *Editor) ask(ctx context.Context, method string, params, result any) error {
	err := protocol.Call(ctx, e.conn, method, params, result)
	wire, answered := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case answered && wire.Code == jsonrpc2.MethodNotFound:
		return fmt.Errorf("%w: %s", errors.ErrUnsupported, method)
	case err == nil || answered:
		return err
	}
	select {
	case <-e.conn.Gone():
		return fmt.Errorf("%w: the editor has gone away", errors.ErrUnsupported)
	default:
		return err
	}
}
