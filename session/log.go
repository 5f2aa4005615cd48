package session

import (
	"context"
	"log/slog"

	"agentls/internal/base/logs"
	"agentls/session/state"
)

// logItem notes each step of a session's work. What was said is for the trace alone.
func (s *Session) logItem(item state.Item) {
	if !slog.Default().Enabled(context.Background(), slog.LevelDebug) {
		return
	}
	about, text := []any{"session", s.id, "item", item.ID, "kind", item.Kind, "status", item.Status}, item.Text
	if item.Tool != nil {
		about, text = append(about, "tool", item.Tool.Name), item.Tool.Title+"\n"+text
	}
	slog.Debug("item", about...)
	// The secrets to mask are a turn's, known once it has read the settings.
	if s.turn != nil && s.turn.Env != nil && !item.Open() {
		trace(s.turn.Config, "item", text, about...)
	}
}

// logCommand notes the end of a command in a person's terminal, which may have no session.
func (m *Manager) logCommand(s *Session, owner *Client, event state.TerminalEvent) {
	slog.Debug("a terminal's command ended", "exit", *event.ExitCode)
	if logs.Tracing() {
		config, _ := m.terminalConfig(s, owner) // Broken settings name no keys.
		var about []any
		if s != nil { // So that the line goes with the session.
			about = []any{"session", s.id}
		}
		trace(config, "terminal", event.Command+"\n"+event.Output, about...)
	}
}

// trace logs a text without the keys of a client.
func trace(config Config, message, text string, about ...any) {
	if logs.Tracing() {
		logs.Trace(message, text, config.Secrets(), about...)
	}
}
