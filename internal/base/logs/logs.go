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

// Start makes a role's log the default of slog and, if the state folder is there, the crash
// log the place of fatal errors. A log that cannot be written stops nothing. The error is
// about AGENTLS_LOG, and leaves the default level in force.
func Start(env environ.Env, role string) error {
	level, err := Level(env)
	levels.reset(level)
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
	return slog.NewTextHandler(to, &slog.HandlerOptions{Level: &levels.now, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.LevelKey && a.Value.Any() == levelTrace {
			a.Value = slog.StringValue("TRACE")
		}
		return a
	}})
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
			_, _ = fmt.Fprintf(h.crashes, "%s %s\n%s\n%s\n", record.Time.Format(time.RFC3339), record.Message, cause, values["stack"])
		}
	}
	return h.Handler.Handle(ctx, record)
}
