package changes

import "slices"

// find returns the index of what stands for an entry of another layout, or -1. That is the same comment, or the
// nearest line with the same text, and else the last line before its place.
func (l *layout) find(old entry) int {
	place := old.line.Place
	if old.comment != nil {
		place = max(old.comment.Line, old.comment.EndLine)
	}
	away := func(i int) int {
		number := l.entries[i].line.Number
		return max(number-old.line.Number, old.line.Number-number)
	}
	same, before := -1, -1
	for i, e := range l.entries {
		switch {
		case e.path != old.path:
		case e.comment != nil:
			if old.comment != nil && e.comment.ID == old.comment.ID {
				return i
			}
		case old.comment == nil && e.line.Sign == old.line.Sign && e.line.Text == old.line.Text:
			if same < 0 || away(i) < away(same) {
				same = i
			}
		case e.isFile(), e.isLine() && e.line.Place <= place:
			before = i
		}
	}
	if same >= 0 {
		return same
	}
	return before
}

// at returns the index of the entry that has a row, or of the last one before it.
func (l *layout) at(row int) int {
	i, found := slices.BinarySearchFunc(l.entries, row, func(e entry, row int) int { return e.top - row })
	if found {
		return i
	}
	return max(i-1, 0)
}
