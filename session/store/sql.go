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
	body(q)
	if isDamage(q.err) {
		s.damage = q.err
	}
	return s.explain(q.err)
}

// readAll is read for one query, whose values get returns: column or documents.
func readAll[T any](s *Store, get func(*script, string, ...any) []T, query string, args ...any) (all []T, err error) {
	err = s.read(func(q *script) { all = get(q, query, args...) })
	return all, err
}

// write runs statements in one transaction. A durable one is flushed to the disk.
func (s *Store) write(durable bool, body func(q *script)) error {
	return s.read(func(q *script) {
		q.err = s.damage
		if durable && q.err == nil {
			q.err = s.checkInPlace()
		}
		if q.err != nil {
			return
		}
		if durable {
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

// rows is a query that has not run yet.
type rows struct {
	q     *script
	query string
	args  []any
}

func (q *script) query(query string, args ...any) rows { return rows{q, query, args} }

// into runs the query. It scans each row into columns before that row's pass of the loop.
func (r rows) into(columns ...any) func(yield func() bool) {
	return func(yield func() bool) {
		q := r.q
		statement := q.prepare(r.query)
		if q.err != nil {
			return
		}
		result, err := statement.Query(r.args...)
		if err != nil {
			q.err = err
			return
		}
		defer func() { q.err = errors.Join(q.err, result.Err(), result.Close()) }()
		for q.err == nil && result.Next() {
			if q.err = result.Scan(columns...); q.err == nil && !yield() {
				return
			}
		}
	}
}

// column returns the values of a query with one column.
func column[T any](q *script, query string, args ...any) (values []T) {
	var value T
	for range q.query(query, args...).into(&value) {
		values = append(values, value)
	}
	return values
}

// value is column for a query with at most one row.
func value[T any](q *script, query string, args ...any) (value T, found bool) {
	for range q.query(query, args...).into(&value) {
		found = true
	}
	return value, found
}

// document is value for a column of JSON.
func document[T any](q *script, query string, args ...any) (document T, found bool) {
	text, found := value[string](q, query, args...)
	if found {
		q.decode(text, &document)
	}
	return document, found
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
