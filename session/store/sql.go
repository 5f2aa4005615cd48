package store

import (
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// script runs statements until one fails, so that its user checks one error at the end.
type script struct {
	store *Store
	err   error
}

// read runs statements that change nothing.
func (s *Store) read(body func(q *script)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := &script{store: s}
	if body(q); isDamage(q.err) {
		s.damage = q.err
	}
	return s.explain(q.err)
}

// write runs statements in one transaction. A durable one is flushed to the disk.
func (s *Store) write(durable bool, body func(q *script)) error {
	return s.read(func(q *script) {
		if q.err = s.damage; q.err != nil {
			return
		}
		if durable {
			if q.err = s.checkInPlace(); q.err != nil {
				return
			}
			// A pragma acts when it is prepared, so it must not be kept as a statement.
			_, q.err = s.db.Exec("PRAGMA synchronous = FULL")
			defer func() { _, _ = s.db.Exec("PRAGMA synchronous = NORMAL") }()
		}
		committed := false
		defer func() { // Also after a panic: an open transaction would stop every session's writes.
			if !committed {
				_, _ = s.db.Exec("ROLLBACK") // Some errors have rolled back already.
			}
		}()
		q.exec("BEGIN IMMEDIATE")
		body(q)
		q.exec("COMMIT")
		committed = q.err == nil
	})
}

func (q *script) prepare(query string) *sql.Stmt {
	statement := q.store.statements[query]
	if statement == nil && q.err == nil {
		statement, q.err = q.store.db.Prepare(query)
		q.store.statements[query] = statement
	}
	return statement
}

func (q *script) exec(query string, args ...any) {
	if statement := q.prepare(query); q.err == nil {
		_, q.err = statement.Exec(args...)
	}
}

// run is exec for several statements, or one that is used once.
func (q *script) run(statements string) {
	if q.err == nil {
		_, q.err = q.store.db.Exec(statements)
	}
}

// each scans row after row into columns, and calls next for each until that returns false.
func (q *script) each(query string, args, columns []any, next func() bool) {
	statement := q.prepare(query)
	if q.err != nil {
		return
	}
	rows, err := statement.Query(args...)
	if q.err = err; err != nil {
		return
	}
	defer func() { q.err = errors.Join(q.err, rows.Err(), rows.Close()) }()
	for q.err == nil && rows.Next() {
		if q.err = rows.Scan(columns...); q.err == nil && !next() {
			return
		}
	}
}

// column returns the values of a query with one column.
func column[T any](q *script, query string, args ...any) (values []T) {
	var value T
	q.each(query, args, []any{&value}, func() bool {
		values = append(values, value)
		return true
	})
	return values
}

// documents returns the values of a query with one column of JSON.
func documents[T any](q *script, query string, args ...any) []T {
	texts := column[string](q, query, args...)
	values := make([]T, len(texts))
	for i, text := range texts {
		q.decode(text, &values[i])
	}
	return values
}

func (q *script) encode(value any) string {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	q.err = errors.Join(q.err, err)
	return string(data)
}

func (q *script) decode(text string, value any) {
	q.err = errors.Join(q.err, json.Unmarshal([]byte(text), value))
}
