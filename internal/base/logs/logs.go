// Package logs keeps a private log for each role in the state folder.
package logs

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"agentls/internal/base/environ"
)

// Crash is the role of the log that holds every process's panics.
const Crash = "crash"

// folder holds the logs of this process, once Start has been called.
var folder atomic.Pointer[string]

// Start sends slog's output to a role's log, and fatal errors to the crash log if the state folder exists.
// A log that cannot be written stops nothing. The error is about AGENTLS_LOG; the default level then holds.
func Start(env environ.Env, role string) error {
	level, err := Level(env)
	levels.change(func() { levels.own = level })
	dir := env.StateDir()
	folder.Store(&dir)
	slog.SetDefault(slog.New(panicCopier{newHandler(file{dir, role}), file{dir, Crash}}).With("pid", os.Getpid()))
	if crashes, err := (file{dir, Crash}).open(); err == nil {
		_ = debug.SetCrashOutput(crashes, debug.CrashOptions{}) // They still go to stderr.
		_ = crashes.Close()
	}
	return err
}

func newHandler(to file) slog.Handler {
	return slog.NewTextHandler(to, &slog.HandlerOptions{Level: &levels.now, ReplaceAttr: nameTrace})
}

func nameTrace(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.LevelKey && a.Value.Any() == levelTrace {
		a.Value = slog.StringValue("TRACE")
	}
	return a
}

// panicCopier also puts an error with a "panic" attribute in the crash log, with its stack on lines of their own.
type panicCopier struct {
	slog.Handler
	crashes file
}

func (h panicCopier) WithAttrs(attrs []slog.Attr) slog.Handler {
	return panicCopier{h.Handler.WithAttrs(attrs), h.crashes}
}

func (h panicCopier) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelError {
		values := map[string]string{}
		for a := range record.Attrs {
			values[a.Key] = a.Value.String()
		}
		if cause, panicked := values["panic"]; panicked {
			when := record.Time.Format(time.RFC3339)
			_, _ = fmt.Fprintf(h.crashes, "%s %s\n%s\n%s\n", when, record.Message, cause, values["stack"])
		}
	}
	return h.Handler.Handle(ctx, record)
}
