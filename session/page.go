package session

import (
	"cmp"
	"math"
	"slices"

	"agentls/session/bound"
	"agentls/session/export"
	"agentls/session/state"
)

const (
	defaultPage = 200
	maxPage     = 5000
	// maxPageBytes ends a page of very large items early. A single item may be over it.
	maxPageBytes = 16 << 20
)

// Items returns the items before the named one, oldest first.
func (s *Session) Items(before string, limit int) (items []state.Item, hasMore bool, err error) {
	s.state.With(func(l *locked) { items, hasMore, err = l.itemsBefore(before, pageSize(limit)) })
	start := pageStart(items, len(items))
	return items[start:], hasMore || start > 0, err
}

// Export returns the whole transcript.
func (s *Session) Export() (transcript export.Transcript, err error) {
	s.state.With(func(l *locked) {
		transcript.Title = l.view.Session.Title
		transcript.Items, _, err = l.itemsBefore("", math.MaxInt32)
	})
	return transcript, err
}

func (l *locked) itemsBefore(before string, limit int) ([]state.Item, bool, error) {
	if err := l.save(); err != nil {
		return nil, false, err
	}
	return l.session.manager.store.Items(l.session.id, before, limit)
}

func pageSize(limit int) int { return min(cmp.Or(max(limit, 0), defaultPage), maxPage) }

// pageStart returns where the newest page of items starts.
func pageStart(items []state.Item, limit int) int {
	start := len(items)
	for size := 0; start > 0 && len(items)-start < limit; start-- {
		size += bound.ItemSize(items[start-1])
		if size > maxPageBytes && start < len(items) {
			break
		}
	}
	if open := slices.IndexFunc(items[:start], state.Item.Open); open >= 0 {
		return open
	}
	return start
}
