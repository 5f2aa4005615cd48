package shell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agentls/internal/base/rule"
	"agentls/session/workspace"
)

// maxSpills is how many files of output a session keeps.
const maxSpills = 20

// Spill takes a tool's whole output. If that grows past what the model is given, it
// goes to a file that the turn may read without asking. Writing never fails.
type Spill struct {
	dir   string
	limit int
	// held is the output for as long as there is no file.
	held []byte
	size int64
	file *os.File
	err  error
}

// Spill returns a place for output of which the model is given at most limit bytes.
// The caller must call Finish.
func (s *Shell) Spill(limit int) *Spill { return &Spill{dir: s.SpillDir, limit: limit} }

// SpillRule returns the rule that lets a model read the spills in a folder.
func SpillRule(dir string) string {
	return rule.Rule{Kind: rule.Read, Pattern: rule.EscapePath(filepath.ToSlash(dir)) + "/**"}.String()
}

func (s *Spill) Write(p []byte) (int, error) {
	kept := p[:min(int64(len(p)), max(0, workspace.MaxFileSize-s.size))]
	s.size += int64(len(p))
	if s.size <= int64(s.limit) {
		s.held = append(s.held, p...)
		return len(p), nil
	}
	if s.file == nil && s.err == nil {
		s.err = s.open()
	}
	if s.err == nil && len(kept) > 0 {
		_, s.err = s.file.Write(kept)
	}
	return len(p), nil
}

func (s *Spill) open() (err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	older, _ := os.ReadDir(s.dir) // They only take room.
	for _, entry := range older[:max(0, len(older)-maxSpills+1)] {
		_ = os.Remove(filepath.Join(s.dir, entry.Name()))
	}
	// The names sort by age.
	if s.file, err = os.CreateTemp(s.dir, fmt.Sprint(time.Now().UnixMilli(), "-*.txt")); err != nil {
		return err
	}
	_, err = s.file.Write(s.held)
	return err
}

// Finish returns what to tell the model, which is nothing if it has the whole output.
func (s *Spill) Finish() string {
	if s.file != nil {
		s.err = errors.Join(s.err, s.file.Close())
	}
	switch {
	case s.err != nil:
		return fmt.Sprintf("The whole output could not be saved (%v).", s.err)
	case s.file == nil:
		return ""
	case s.size > workspace.MaxFileSize:
		const kept = workspace.MaxFileSize >> 20
		return fmt.Sprintf("The first %d MiB of the output are in %s. Use read or grep on it.", kept, s.file.Name())
	}
	return fmt.Sprintf("The whole output is in %s. Use read or grep on it.", s.file.Name())
}
