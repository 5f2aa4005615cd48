package editor

import (
	"log/slog"
	"os"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"agentls/internal/base/safetext"
)

// notify fails only when the connection has ended, and then nobody is left to tell.
func (c *Actions) notify(method string, params any) { _ = c.editor.conn.Notify(c.ctx, method, params) }

// Inform shows the person a message.
func (c *Actions) Inform(text string) { c.showMessage(protocol.MessageTypeInfo, text) }

func (c *Actions) showMessage(kind protocol.MessageType, text string) {
	c.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: safetext.Text(text)})
}

// showAsDocument opens a text that is too long for a status line, and reports whether it could.
// It asks whatever the capabilities say, because Helix can and does not declare it.
func (c *Actions) showAsDocument(name, text string) bool {
	path, err := c.writeShown(name, safetext.Text(text))
	var result protocol.ShowDocumentResult
	if err == nil {
		params := &protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(false)}
		err = c.editor.call(c.ctx, showTimeout, protocol.MethodWindowShowDocument, params, &result)
	}
	if err != nil {
		slog.Debug("showing a document", "error", err)
	}
	return result.Success
}

func (c *Actions) writeShown(name, text string) (path string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.ctx.Err()
	if err == nil && c.shownDir == "" {
		c.shownDir, err = os.MkdirTemp(c.client.Env.Get("TMPDIR"), "agentls-")
	}
	if err != nil {
		return "", err
	}
	path = filepath.Join(c.shownDir, name)
	return path, os.WriteFile(path, []byte(text), 0o600)
}

func (c *Actions) removeShown() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := os.RemoveAll(c.shownDir); err != nil {
		slog.Warn("removing shown documents", "error", err)
	}
}

// oneLine returns a text's start, for a menu or a status line.
func oneLine(text string) string {
	const limit = 100
	runes := []rune(safetext.Line(text[:min(len(text), 8*limit)]))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
