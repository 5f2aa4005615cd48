// Package comments keeps a session's comments on lines of files, has them follow those lines,
// and makes one prompt of them.
package comments

import (
	"cmp"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/scope"
	"agentls/session/state"
	"agentls/session/stored"
)

// The limits, which leave a snapshot room for all comments.
const (
	// Max is how many comments a session holds.
	Max = 200
	// MaxText is the size of a comment's text, in bytes.
	MaxText  = 16 << 10
	maxQuote = 4 << 10
	maxLines = 2000
	maxID    = 64
)

const key stored.Key[[]comment] = "comments"

// comment is one as it is stored.
type comment struct {
	state.Comment
	Anchor anchor `json:"anchor"`
	// Seen is the checksum of the file in which Line was found.
	Seen uint32 `json:"seen"`
	// Moved has the file's earlier paths, to one of which an undo takes it back.
	Moved []string `json:"moved,omitzero"`
}

// Session is where comments are kept and shown.
type Session interface {
	stored.Session
	// ChangeComments runs one change at a time. If that reports a difference, it announces them.
	ChangeComments(change func() (differs bool, _ error)) error
	// SaveComments does not wait for the next save. A failure is shown, and the comments stay in memory.
	SaveComments()
}

// Book is a session's comments, with its files as one client has them.
type Book struct {
	Session Session
	Source  scope.Source
}

// Of returns the comments among a session's stored values, by path and line.
func Of(values stored.Values) (all []state.Comment) {
	for _, c := range key.In(values) {
		all = append(all, c.Comment)
	}
	return all
}

// change is update for what the person is told has been done, and which must be on disk by then.
func (b Book) change(edit func(all []comment) ([]comment, error)) error {
	defer b.Session.SaveComments()
	return b.update(edit)
}

// update keeps what edit makes of the comments, once each has followed its lines.
func (b Book) update(edit func(all []comment) ([]comment, error)) error {
	return b.Session.ChangeComments(func() (bool, error) {
		before := key.Get(b.Session)
		all, err := edit(b.followed(before))
		if err != nil {
			return false, err
		}
		slices.SortStableFunc(all, func(a, b comment) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
		})
		same := func(a, b comment) bool { return a.Comment == b.Comment && a.Seen == b.Seen }
		if slices.EqualFunc(before, all, same) {
			return false, nil
		}
		key.Change(b.Session, func(kept *[]comment) { *kept = all })
		return true, nil
	})
}

// List returns the comments, with their lines as they are now.
func (b Book) List() []state.Comment {
	_ = b.update(func(all []comment) ([]comment, error) { return all, nil }) // Only an edit can fail.
	return Of(b.Session.Stored())
}

// Keep makes findings the person's own.
func (b Book) Keep(ids ...string) error {
	return b.revise(ids, func(c *comment) { c.Proposed = false })
}

// Edit changes a comment's text, which keeps a finding too.
func (b Book) Edit(id, text string) error {
	text, err := checkText(text)
	if err != nil {
		return err
	}
	return b.revise([]string{id}, func(c *comment) { c.Text, c.Proposed = text, false })
}

func (b Book) revise(ids []string, revise func(*comment)) error {
	return b.change(func(all []comment) ([]comment, error) {
		for _, id := range ids {
			i := slices.IndexFunc(all, func(c comment) bool { return c.ID == id })
			if i < 0 {
				return nil, problem.InvalidParams.Errorf("there is no comment %.40q; it was sent or dropped", id)
			}
			revise(&all[i])
		}
		return all, nil
	})
}

// Drop removes comments. One that is gone already is no failure, since two clients may drop the same.
func (b Book) Drop(ids ...string) error {
	return b.change(func(all []comment) ([]comment, error) {
		return slices.DeleteFunc(all, func(c comment) bool { return slices.Contains(ids, c.ID) }), nil
	})
}

func checkText(text string) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch {
	case text == "":
		return "", problem.InvalidParams.Errorf("the comment is empty")
	case len(text) > MaxText:
		return "", problem.TooLarge.Errorf("a comment takes up to %d KiB; send this one as a prompt", MaxText>>10)
	}
	return text, nil
}
