// Package logs sends a server's log, and its last words in a crash, to private files.
package logs

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/DeRuina/timberjack"

	"agentls/internal/environ"
)

const maxMegabytes = 5

// Start makes NAME.log in the state folder the default log of slog, and crash.log
// the place of fatal errors. A log that cannot be written stops nothing.
func Start(env environ.Env, name string) (stop func(), err error) {
	var level slog.Level
	if text := cmp.Or(strings.TrimSpace(env.Get("AGENTLS_LOG")), "info"); level.UnmarshalText([]byte(text)) != nil {
		return nil, fmt.Errorf("AGENTLS_LOG is %q; set it to debug, info, warn or error", text)
	}
	dir := env.StateDir()
	_ = os.MkdirAll(dir, 0o700)
	// timberjack appends to a file that exists, but not to one that it makes, and processes share this one.
	path := filepath.Join(dir, name+".log")
	if created, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_ = created.Close()
	}
	// With no interval or time of day set, timberjack rotates on writing and starts no timer.
	file := &timberjack.Logger{Filename: path, MaxSize: maxMegabytes, MaxBackups: 2, FileMode: 0o600}
	slog.SetDefault(slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: level})).With("pid", os.Getpid()))
	if err := recordCrashes(filepath.Join(dir, "crash.log")); err != nil {
		slog.Warn("crashes will leave no trace", "error", err)
	}
	return func() { _ = file.Close() }, nil
}

func recordCrashes(path string) error {
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(path); err == nil && info.Size() > maxMegabytes<<20 {
		flags |= os.O_TRUNC
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	return debug.SetCrashOutput(file, debug.CrashOptions{})
}
