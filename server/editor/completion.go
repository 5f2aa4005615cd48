package editor

import (
	"context"
	"log/slog"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentls/internal/base/bug"
	"agentls/internal/base/safetext"
	"agentls/session/inline"
)

const completionMethod = protocol.MethodTextDocumentInlineCompletion

// Completions is an editor's inline completion. It is offered only while it is on, so that the editor
// asks nothing otherwise.
type Completions struct {
	editor    *Editor
	life      context.Context
	completer *inline.Completer
	// dynamic tells that the editor can be told later. Negotiate sets it.
	dynamic bool
	review  chan struct{}
}

// NewCompletions returns those of an editor, which last as long as life.
func NewCompletions(life context.Context, e *Editor, host inline.Host) *Completions {
	host.Warn = func(message string) {
		params := &protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: safetext.Line(message)}
		_ = e.conn.Notify(life, protocol.MethodWindowShowMessage, params) // It fails once the editor has gone.
	}
	return &Completions{editor: e, life: life, completer: inline.New(life, host), review: make(chan struct{}, 1)}
}

// Negotiate takes the editor's folders, and adds what the server does for it. The settings are read only
// for an editor that must be told now.
func (c *Completions) Negotiate(
	client protocol.ClientCapabilities, folders []string, server *protocol.ServerCapabilities,
) {
	c.completer.ChangeFolders(folders, nil)
	if client.TextDocument == nil {
		return
	}
	server.Workspace = &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
		Supported: new(true), ChangeNotifications: protocol.Boolean(true),
	}}
	if c.dynamic = orZero(orZero(client.TextDocument.InlineCompletion).DynamicRegistration); c.dynamic {
		go func() { _ = bug.Contain("offering inline completion", c.offer) }()
	} else if on, _ := c.completer.On(); on {
		server.InlineCompletionProvider = protocol.Boolean(true)
	}
}

// Review has the offer follow the settings. It does not wait.
func (c *Completions) Review() {
	select {
	case c.review <- struct{}{}:
	default:
	}
}

// Saved is Review after a save, which may have changed the settings or the secrets.
func (c *Completions) Saved() {
	c.completer.Saved()
	c.Review()
}

// ChangeFolders follows the editor's workspace folders.
func (c *Completions) ChangeFolders(event protocol.WorkspaceFoldersChangeEvent) {
	c.completer.ChangeFolders(Dirs(event.Added), Dirs(event.Removed))
	c.Review()
}

// Dirs returns the paths of the folders that are on this machine.
func Dirs(folders []protocol.WorkspaceFolder) (dirs []string) {
	for _, folder := range folders {
		if folder.URI.IsFile() {
			dirs = append(dirs, folder.URI.FsPath())
		}
	}
	return dirs
}

func (c *Completions) offer() {
	for offered := false; ; {
		select {
		case <-c.review:
		case <-c.life.Done():
			return
		}
		on, sure := c.completer.On()
		if !sure || on == offered {
			continue
		}
		if err := c.register(on); err != nil {
			slog.Debug("the editor did not take the offer of inline completion", "error", err)
		}
		offered = on
	}
}

func (c *Completions) register(on bool) error {
	if !on {
		return c.editor.ask(c.life, protocol.MethodClientUnregisterCapability, &protocol.UnregistrationParams{
			Unregisterations: []protocol.Unregistration{{ID: completionMethod, Method: completionMethod}},
		}, nil)
	}
	offer := protocol.Registration{
		ID: completionMethod, Method: completionMethod,
		RegisterOptions: protocol.LSPAny(`{"documentSelector":[{"scheme":"file"}]}`),
	}
	return c.editor.ask(c.life, protocol.MethodClientRegisterCapability, &protocol.RegistrationParams{
		Registrations: []protocol.Registration{offer},
	}, nil)
}

// Complete answers textDocument/inlineCompletion. Where there is no suggestion the list is empty and not null,
// at which Neovim would keep the last one on the screen.
func (c *Completions) Complete(ctx context.Context, params *protocol.InlineCompletionParams) (any, error) {
	// The position means the document as it is now, before any later message changes it.
	doc, err := c.editor.document(string(params.TextDocument.URI))
	if err != nil {
		return nil, err
	}
	enc := c.editor.encoding
	cursor := enc.offset(doc.Text, params.Position)
	wait := c.completer.Begin(ctx, inline.Request{Path: doc.Path, Text: doc.Text, Cursor: cursor})
	jsonrpc2.Async(ctx)
	suggestion, err := wait()
	list := &protocol.InlineCompletionList{Items: []protocol.InlineCompletionItem{}}
	if err != nil || suggestion.Text == "" {
		return list, err
	}
	text, replaced := suggestion.Text, doc.Text[cursor:cursor+suggestion.Replaces]
	span := protocol.Range{Start: params.Position, End: enc.advance(params.Position, replaced)}
	// While a menu is open, a suggestion must go on from the entry that is selected. That entry is not sent
	// to the model, since it may be a word from any file.
	if selected := params.Context.SelectedCompletionInfo; selected.Text != "" {
		span.Start = selected.Range.Start
		start := enc.offset(doc.Text, span.Start)
		text = doc.Text[min(start, cursor):cursor] + text
		if start > cursor || !strings.HasPrefix(text, selected.Text) {
			return list, nil
		}
	}
	list.Items = append(list.Items, protocol.InlineCompletionItem{InsertText: protocol.String(text), Range: &span})
	return list, nil
}
