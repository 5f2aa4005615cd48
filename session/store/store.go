// Package store keeps sessions in one SQLite database, which the daemon and any
// standalone servers share.
package store

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// FileName is the database's name in its folder.
const FileName = "agentls.db"

// Store is a session.Store.
type Store struct {
	path, lockDir string
	opened        os.FileInfo // The file that was at path then.

	mu         sync.Mutex // Held for each use of the one connection.
	db         *sql.DB
	statements map[string]*sql.Stmt
	untilTrim  int // How many bytes of contents may be added before their bounds are checked.
	trimmedAt  time.Time
	damage     error // Once the file is known to be damaged, nothing more is written to it.
}

// Open opens the database in a folder, and creates both if need be.
func Open(dir string) (*Store, error) {
	s := &Store{
		path: filepath.Join(dir, FileName), lockDir: filepath.Join(dir, "locks"),
		statements: map[string]*sql.Stmt{},
	}
	if err := s.open(); err != nil {
		if s.db != nil {
			_ = s.db.Close() // The first error is the cause.
		}
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Store) open() error {
	if err := os.MkdirAll(s.lockDir, 0o700); err != nil {
		return err
	}
	// SQLite does not wait for its turn when two processes make a new database at once.
	opening := flock.New(filepath.Join(s.lockDir, "open"))
	if err := opening.Lock(); err != nil {
		return err
	}
	defer func() { _ = opening.Unlock() }()
	if _, err := os.Stat(s.path); errors.Is(err, os.ErrNotExist) {
		// SQLite gives its other files the mode of this one.
		if err := os.WriteFile(s.path, nil, 0o600); err != nil {
			return err
		}
	}

	if isEmpty(s.path) && !isEmpty(s.path+"-wal") { // SQLite would delete that log, which is all that is left.
		return errForeign
	}

	options := url.Values{"_pragma": {
		"busy_timeout(10000)", "foreign_keys(1)", "secure_delete(1)", "synchronous(NORMAL)",
		"journal_size_limit(4194304)",
	}}
	source := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(s.path), RawQuery: options.Encode()}
	var err error
	if s.db, err = sql.Open("sqlite", source.String()); err != nil {
		return err
	}
	s.db.SetMaxOpenConns(1)
	if s.opened, err = os.Stat(s.path); err != nil {
		return err
	}
	if err := s.migrate(); err != nil {
		return err
	}
	return s.prune()
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }
