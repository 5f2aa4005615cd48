package logs

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"agentls/internal/base/environ"
	"agentls/internal/base/redact"
)

const levelTrace = slog.LevelDebug - 4

// Level returns the level that AGENTLS_LOG asks for, which is info unless it names another.
func Level(env environ.Env) (level slog.Level, err error) {
	name := cmp.Or(strings.TrimSpace(env.Get("AGENTLS_LOG")), "info")
	if strings.EqualFold(name, "trace") {
		return levelTrace, nil
	}
	if level.UnmarshalText([]byte(name)) != nil {
		return slog.LevelInfo, fmt.Errorf("AGENTLS_LOG is %q; set it to trace, debug, info, warn or error", name)
	}
	return level, nil
}

var levels levelSet

// levelSet keeps the level at the lowest that this process or a client wants.
type levelSet struct {
	now slog.LevelVar

	mu  sync.Mutex
	own slog.Level
	// clients holds a level for each connected client that names one.
	clients []slog.Level
}

func (s *levelSet) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.now.Set(slices.Min(append([]slog.Level{s.own}, s.clients...)))
}

// Follow logs as much as a client asks for until it leaves, so that nobody has to restart a daemon to see more.
func Follow(client environ.Env) (leave func()) {
	level, _ := Level(client) // A misspelt one asks for nothing.
	if level >= slog.LevelInfo {
		return func() {}
	}
	levels.change(func() { levels.clients = append(levels.clients, level) })
	return func() {
		levels.change(func() {
			i := slices.Index(levels.clients, level)
			levels.clients = slices.Delete(levels.clients, i, i+1)
		})
	}
}

// Tracing reports whether Trace would write.
func Tracing() bool { return levels.now.Level() <= levelTrace }

// Trace logs a text of a person, a model or a program, which no other level may hold.
// The known secrets in it are masked, as is whatever has the shape of one.
func Trace(message, text string, secrets []string, args ...any) {
	masked := redact.Mask(redact.Excerpt(text), secrets)
	slog.Log(context.Background(), levelTrace, message, append(args, "text", masked)...)
}
