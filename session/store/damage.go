package store

import (
	"errors"
	"fmt"
	"os"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"agentls/internal/base/problem"
)

var (
	errForeign = errors.New("it does not start as our databases do")
	errUnsound = errors.New("it fails SQLite's quick_check")
)

// Check reads every page, and so finds the damage that would otherwise show only when it is met.
func (s *Store) Check() error {
	return s.read(func(q *script) {
		if verdict, found := value[string](q, "PRAGMA quick_check(1)"); found && verdict != "ok" {
			q.err = errUnsound
		}
	})
}

// checkInPlace notices a database that was deleted or replaced while open. SQLite would go on writing to the old file.
func (s *Store) checkInPlace() error {
	now, err := os.Stat(s.path)
	if errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(now, s.opened) {
		return problem.Failed.Errorf("%s was removed or replaced while in use, so nothing can be saved; "+
			"run `agentls daemon stop`, and start agentls again", s.path)
	}
	return err
}

// explain names the file in an error that is not yet written for a person.
func (s *Store) explain(err error) error {
	if _, explained := errors.AsType[problem.Problem](err); explained || err == nil {
		return err
	}
	if isDamage(err) {
		return problem.Failed.Errorf("%s is damaged, and is left as it is (%v); "+
			"close agentls in each editor and terminal, run `agentls daemon stop` and move agentls.db* away; "+
			"then start afresh or restore a backup. sqlite3's .dump prints what is left", s.path, err)
	}
	return fmt.Errorf("cannot use %s: %w; check the permissions of agentls.db* and the free space", s.path, err)
}

func isDamage(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		primary := failure.Code() & 0xFF
		return primary == codes.SQLITE_CORRUPT || primary == codes.SQLITE_NOTADB
	}
	return errors.Is(err, errForeign) || errors.Is(err, errUnsound)
}

func isFull(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code() == codes.SQLITE_FULL
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Size() == 0
}
