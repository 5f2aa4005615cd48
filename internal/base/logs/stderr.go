package logs

import (
	"bytes"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentls/internal/base/redact"
)

const (
	maxLine = 8 << 10
	// maxPerMinute keeps a program that floods its stderr from being slowed by the log.
	maxPerMinute = 256 << 10
)

// Stderr returns a writer that logs a program's stderr under a role, line by line and with
// secrets masked. Writing never fails, and Close logs a last line that has no end.
func Stderr(role string, secrets func() []string) io.WriteCloser {
	s := &stderr{log: slog.New(slog.DiscardHandler), secrets: sync.OnceValue(secrets)}
	if dir := folder.Load(); dir != nil {
		s.log = slog.New(newHandler(file{*dir, role})).With("pid", os.Getpid())
	}
	return s
}

type stderr struct {
	log     *slog.Logger
	secrets func() []string

	mu   sync.Mutex
	line []byte
	// spent is how much has been logged since the start of the minute.
	spent  int
	minute time.Time
}

func (s *stderr) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for piece := range bytes.Lines(p) {
		s.line = append(s.line, piece[:min(len(piece), maxLine-len(s.line))]...)
		if piece[len(piece)-1] == '\n' {
			s.endLine()
		}
	}
	return len(p), nil
}

func (s *stderr) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLine()
	return nil
}

func (s *stderr) endLine() {
	line := s.line
	s.line = s.line[:0]
	if len(line) == maxLine { // The cut may have left a part of a key, which no mask knows.
		line = line[:max(0, bytes.LastIndexAny(line, " \t\",'"))]
	}
	if time.Since(s.minute) > time.Minute {
		s.minute = time.Now()
		s.spent = 0
	}
	if s.spent > maxPerMinute || len(bytes.TrimSpace(line)) == 0 {
		return
	}
	s.log.Info("stderr", "text", redact.Mask(strings.TrimRight(ansi.Strip(string(line)), "\r\n"), s.secrets()))
	const overhead = 80 // of a line's time and level
	s.spent += len(line) + overhead
	if s.spent > maxPerMinute {
		s.log.Warn("too much output; leaving out the rest of this minute's")
	}
}
