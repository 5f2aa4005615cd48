package logs

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
)

// Forget blanks the lines about a session in every log. They are overwritten where
// they are, since other processes may be adding lines meanwhile.
func Forget(sessionID string) {
	dir := folder.Load()
	if dir == nil {
		return
	}
	entries, _ := os.ReadDir(*dir) // Without the folder there are no logs.
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".log") {
			continue
		}
		if err := blank(filepath.Join(*dir, entry.Name()), " session="+sessionID+" "); err != nil {
			slog.Warn("cannot take a deleted session out of a log", "error", err)
		}
	}
}

func blank(path, mark string) error {
	log, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer log.Close()
	var content bytes.Buffer
	if _, err := content.ReadFrom(log); err != nil {
		return err
	}
	offset := 0
	for line := range bytes.Lines(content.Bytes()) {
		if bytes.Contains(line, []byte(mark)) {
			if _, err := log.WriteAt(bytes.Repeat([]byte(" "), len(line)-1), int64(offset)); err != nil {
				return err
			}
		}
		offset += len(line)
	}
	return nil
}

func isBlanked(line string) bool {
	return strings.HasPrefix(line, " ") && strings.TrimSpace(line) == ""
}
