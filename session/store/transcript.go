package store

import (
	"math"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/history"
	"agentls/session/state"
)

// Items implements session.Store.
func (s *Store) Items(id, before string, limit int) (items []state.Item, hasMore bool, err error) {
	err = s.read(func(q *script) {
		end := int64(math.MaxInt64)
		if before == "" {
			for _, sinceOpen := range column[int](q, `SELECT count(*) FROM items WHERE session = ?1
				AND position >= (SELECT min(position) FROM items WHERE session = ?1 AND open)`, id) {
				limit = max(limit, sinceOpen)
			}
		} else if found := column[int64](q, "SELECT position FROM items WHERE session = ? AND id = ?", id, before); len(found) > 0 {
			end = found[0]
		} else if q.err == nil {
			q.err = problem.InvalidParams.Errorf("this session has no item %q", before)
		}
		items = documents[state.Item](q,
			"SELECT item FROM items WHERE session = ? AND position < ? ORDER BY position DESC LIMIT ?", id, end, int64(limit)+1)
	})
	if hasMore = len(items) > limit; hasMore {
		items = items[:limit]
	}
	slices.Reverse(items)
	return items, hasMore, err
}

// Messages implements session.Store.
func (s *Store) Messages(id string) (messages []history.Message, err error) {
	err = s.read(func(q *script) {
		var row history.Message
		var body string
		q.each("SELECT id, parent, turn, message FROM messages WHERE session = ? ORDER BY id",
			[]any{id}, []any{&row.ID, &row.Parent, &row.TurnID, &body}, func() bool {
				message := row
				q.decode(body, &message)
				messages = append(messages, message)
				return true
			})
	})
	return messages, err
}

// Prompts implements session.Store.
func (s *Store) Prompts(cwd, query string, limit int) (prompts []string, err error) {
	const maxBytes = 16 << 20
	query = strings.ToLower(query)
	err = s.read(func(q *script) {
		var text string
		size := 0
		q.each("SELECT text FROM prompts WHERE cwd = ? AND text != '' ORDER BY position DESC", []any{cwd}, []any{&text}, func() bool {
			// SQLite's own lower() knows ASCII alone.
			if strings.Contains(strings.ToLower(text), query) && !slices.Contains(prompts, text) {
				prompts, size = append(prompts, text), size+len(text)
			}
			return len(prompts) < limit && size < maxBytes
		})
	})
	return prompts, err
}

// Receipt implements session.Store.
func (s *Store) Receipt(id, messageID string) (itemID string, found bool, err error) {
	err = s.read(func(q *script) {
		for _, itemID = range column[string](q, "SELECT item_id FROM prompts WHERE session = ? AND message_id = ?", id, messageID) {
			found = true
		}
	})
	return itemID, found, err
}
