package store

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/state"
	"agentls/session/tasks"
	"agentls/session/worktree"
)

// Lock implements session.Store.
func (s *Store) Lock(id string) (unlock func(), err error) {
	// Only the id of a stored session may become a file's name.
	found, err := readAll(s, column[string], "SELECT id FROM sessions WHERE id = ?", id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, notFound(id)
	}
	lock := flock.New(s.lockPath(id))
	if locked, err := lock.TryLock(); err != nil {
		return nil, s.explain(err)
	} else if !locked {
		return nil, problem.SessionLocked.Errorf("session %s is open in another agentls process, "+
			"the daemon or one with --standalone; use that one, or close it there", id)
	}
	return func() { _ = lock.Unlock() }, nil
}

func (s *Store) lockPath(id string) string { return filepath.Join(s.lockDir, id+".lock") }

func notFound(id string) error {
	return problem.SessionNotFound.Errorf("there is no session %q; `agentls sessions list` shows those there are", id)
}

// Load implements session.Store.
func (s *Store) Load(id string) (record session.Record, err error) {
	err = s.read(func(q *script) {
		var found bool
		record, found = document[session.Record](q, "SELECT record FROM sessions WHERE id = ?", id)
		if !found {
			q.err = cmp.Or(q.err, notFound(id))
		}
		if draft, found := document[state.Draft](q, "SELECT draft FROM drafts WHERE session = ?", id); found {
			record.Draft = draft
		}
	})
	return record, err
}

// Save implements session.Store.
func (s *Store) Save(batch session.Batch) error {
	info := batch.Record.Session
	return s.write(batch.Durable, func(q *script) {
		q.putRecord(batch.Record)
		if batch.DraftChanged {
			q.exec("REPLACE INTO drafts VALUES (?, ?)", info.ID, q.encode(batch.Record.Draft))
		}
		for _, id := range batch.Removed {
			q.exec("DELETE FROM items WHERE session = ? AND id = ?", info.ID, id)
		}
		for _, item := range batch.Items {
			searchable := !item.Open() && (item.Kind == state.ItemUser || item.Kind == state.ItemAssistant)
			q.exec(`INSERT INTO items VALUES (
					coalesce((SELECT max(position) + 1 FROM items WHERE session = ?1),
						(SELECT number << 32 FROM sessions WHERE id = ?1)),
					?1, ?2, ?3, ?4, ?5)
				ON CONFLICT (session, id) DO UPDATE
				SET open = excluded.open, searchable = excluded.searchable, item = excluded.item`,
				info.ID, item.ID, item.Open(), searchable, q.encode(item))
		}
		for _, m := range batch.Messages {
			q.exec("INSERT INTO messages VALUES (?, ?, ?, ?, ?)", info.ID, m.ID, m.Parent, m.TurnID, q.encode(m))
		}
		if batch.Files != nil {
			q.record(info.ID, *batch.Files)
		}
		for _, p := range batch.Prompts {
			q.exec("INSERT INTO prompts (session, cwd, message_id, item_id, text) VALUES (?, ?, ?, ?, ?)",
				info.ID, info.Folder(), p.MessageID, p.ItemID, p.Text)
		}
	})
}

func (q *script) putRecord(record session.Record) {
	info := record.Session
	q.exec(`INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
		SET cwd = excluded.cwd, title = excluded.title, has_draft = excluded.has_draft,
			updated_at = excluded.updated_at, record = excluded.record`,
		info.ID, info.ListedIn(), info.Title, !record.Draft.Empty(), info.UpdatedAt, q.encode(record))
}

// List implements session.Store.
func (s *Store) List(filter session.Filter) ([]state.Session, error) {
	const maxWords = 16
	query := "SELECT record -> 'session' FROM sessions WHERE (title != '' OR has_draft)"
	var args []any
	if filter.Cwd != "" {
		query += " AND cwd = ?"
		args = append(args, filter.Cwd)
	}
	words := strings.Fields(strings.ReplaceAll(filter.Query, "\x00", " "))
	words = words[:min(len(words), maxWords)]
	query += strings.Repeat(` AND (instr(lower(title), lower(?)) OR id = ?
		OR number IN (SELECT rowid >> 32 FROM words WHERE words MATCH ?))`, len(words))
	for _, word := range words {
		// Quoted, a word is text and not FTS syntax.
		args = append(args, word, word, `"`+strings.ReplaceAll(word, `"`, `""`)+`"*`)
	}
	query += " ORDER BY updated_at DESC, number DESC LIMIT ?"
	return readAll(s, documents[state.Session], query, append(args, filter.Limit)...)
}

// Fork implements session.Store.
func (s *Store) Fork(from string, to session.Record) error {
	return s.write(true, func(q *script) {
		q.putRecord(to)
		q.exec(`INSERT INTO items
			SELECT (SELECT number << 32 FROM sessions WHERE id = ?1) | (position & 0xFFFFFFFF),
				?1, id, open, searchable, item
			FROM items WHERE session = ?2 ORDER BY position`, to.Session.ID, from)
		q.exec("INSERT INTO messages SELECT ?, id, parent, turn, message FROM messages WHERE session = ?",
			to.Session.ID, from)
		q.forkJournal(from, to.Session.ID)
	})
}

// WorktreesWithRefs returns the worktrees that were planned with a ref, made or not.
func (s *Store) WorktreesWithRefs() ([]worktree.Tree, error) {
	const query = "SELECT record -> 'worktree' FROM sessions WHERE record ->> '$.worktree.base' != ''"
	return readAll(s, documents[worktree.Tree], query)
}

// Tasks implements tasks.Store.
func (s *Store) Tasks() ([]tasks.Record, error) {
	// Looking for words is several times faster than parsing each record. A few too many do no harm.
	const query = `SELECT record FROM sessions
		WHERE NOT instr(record, '"status":"idle"') OR instr(record, '"unlanded":') OR instr(record, ?)`
	return readAll(s, documents[tasks.Record], query, `"`+tasks.MarkKey+`":`)
}

// Revision implements tasks.Store.
func (s *Store) Revision() (revision int64, err error) {
	err = s.read(func(q *script) { q.err = s.db.QueryRow("PRAGMA data_version").Scan(&revision) })
	return revision, err
}
