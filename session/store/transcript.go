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
			sinceOpen, _ := value[int](q, `SELECT count(*) FROM items WHERE session = ?1
				AND position >= (SELECT min(position) FROM items WHERE session = ?1 AND open)`, id)
			limit = max(limit, sinceOpen)
		} else {
			var found bool
			end, found = value[int64](q, "SELECT position FROM items WHERE session = ? AND id = ?", id, before)
			if !found && q.err == nil {
				q.err = problem.InvalidParams.Errorf("this session has no item %q", before)
			}
		}
		const query = "SELECT item FROM items WHERE session = ? AND position < ? ORDER BY position DESC LIMIT ?"
		items = documents[state.Item](q, query, id, end, int64(limit)+1)
	})
	hasMore = len(items) > limit
	if hasMore {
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
		rows := q.query("SELECT id, parent, turn, message FROM messages WHERE session = ? ORDER BY id", id)
		for range rows.into(&row.ID, &row.Parent, &row.TurnID, &body) {
			message := row
			q.decode(body, &message)
			messages = append(messages, message)
		}
	})
	return messages, err
}

// Prompts implements session.Store.
func (s *Store) Prompts(id, cwd, query string, own bool, limit int) (prompts []string, err error) {
	const maxBytes = 16 << 20
	query = strings.ToLower(query)
	size := 0
	collect := func(q *script, column, value string) {
		var text string
		rows := q.query("SELECT text FROM prompts WHERE "+column+" = ? AND text != '' ORDER BY position DESC", value)
		for range rows.into(&text) {
			if len(prompts) >= limit || size >= maxBytes {
				break
			}
			// SQLite's own lower() knows ASCII alone.
			if strings.Contains(strings.ToLower(text), query) && !slices.Contains(prompts, text) {
				prompts = append(prompts, text)
				size += len(text)
			}
		}
	}
	err = s.read(func(q *script) {
		collect(q, "session", id)
		if !own {
			collect(q, "cwd", cwd)
		}
	})
	return prompts, err
}

// Receipt implements session.Store.
func (s *Store) Receipt(id, messageID string) (itemID string, found bool, err error) {
	err = s.read(func(q *script) {
		const query = "SELECT item_id FROM prompts WHERE session = ? AND message_id = ?"
		itemID, found = value[string](q, query, id, messageID)
	})
	return itemID, found, err
}
