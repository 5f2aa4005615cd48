package session

import (
	"cmp"
	"math"
	"slices"

	"agentls/session/state"
)

const (
	defaultPage = 200
	maxPage     = 5000
	// maxPageBytes keeps a page of very large items inside a frame.
	maxPageBytes = 16 << 20
)

// Items returns the items before the named one, oldest first.
func (s *Session) Items(before string, limit int) (items []state.Item, hasMore bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	items, hasMore, err = s.itemsBefore(before, pageSize(limit))
	start := pageStart(items, len(items))
	return items[start:], hasMore || start > 0, err
}

func (s *Session) allItems() ([]state.Item, error) {
	items, _, err := s.itemsBefore("", math.MaxInt32)
	return items, err
}

func (s *Session) itemsBefore(before string, limit int) ([]state.Item, bool, error) {
	if err := s.save(); err != nil {
		return nil, false, err
	}
	return s.manager.store.Items(s.id, before, limit)
}

func pageSize(limit int) int { return min(cmp.Or(max(limit, 0), defaultPage), maxPage) }

// pageStart returns where the newest page of items starts.
func pageStart(items []state.Item, limit int) int {
	start := len(items)
	for size := 0; start > 0 && len(items)-start < limit && size < maxPageBytes; start-- {
		size += itemSize(items[start-1])
	}
	if open := slices.IndexFunc(items[:start], state.Item.Open); open >= 0 {
		return open
	}
	return start
}

// changeSize estimates a change's bytes on the wire.
func changeSize(change state.Change) int {
	const envelope = 256
	size := envelope + len(change.Text)
	switch {
	case change.Item != nil:
		size += itemSize(*change.Item)
	case change.Draft != nil:
		size += len(change.Draft.Text) + attachmentsSize(change.Draft.Attachments)
	case change.Review != nil:
		size += len(change.Review.Note)
		if change.Review.Amended != nil {
			size += len(change.Review.Amended.Patch)
		}
	case change.Approval != nil:
		size += len(change.Approval.Command) + diffsSize(change.Approval.Diffs)
	}
	return size
}

func itemSize(item state.Item) int {
	size := len(item.Text) + attachmentsSize(item.Attachments)
	if item.Tool != nil {
		size += len(item.Tool.Title) + diffsSize(item.Tool.Diffs)
	}
	return size
}

func attachmentsSize(attachments []state.Attachment) (size int) {
	for _, attachment := range attachments {
		size += len(attachment.Path) + len(attachment.Text) + len(attachment.Data)
	}
	return size
}

func diffsSize(diffs []state.Diff) (size int) {
	for _, diff := range diffs {
		size += len(diff.Patch)
	}
	return size
}
