package store

import "agentls/session"

// AddOriginal implements session.Store.
func (s *Store) AddOriginal(id string, original session.Original) error {
	return s.write(false, func(q *script) {
		q.exec("INSERT OR IGNORE INTO originals VALUES (?, ?, ?, ?)", id, original.Path, original.Missing, original.Content)
	})
}

// Originals implements session.Store.
func (s *Store) Originals(id string) (originals []session.Original, err error) {
	err = s.read(func(q *script) {
		var row session.Original
		q.each("SELECT path, missing, content FROM originals WHERE session = ? ORDER BY path",
			[]any{id}, []any{&row.Path, &row.Missing, &row.Content}, func() bool {
				originals = append(originals, row)
				return true
			})
	})
	return originals, err
}
