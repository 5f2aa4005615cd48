package undo

import (
	"bytes"
	"errors"
	"slices"

	"agentls/session/checkpoint"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// takeBack returns what a version becomes without a path's history. Reverted hunks are
// the person's work and stay, unless the rest cannot be told apart without them.
func (j Journal) takeBack(now checkpoint.Version, history []Entry) (checkpoint.Version, error) {
	own := slices.DeleteFunc(slices.Clone(history), func(e Entry) bool { return e.Revert != "" })
	without, err := j.takeBackEach(now, own)
	if errors.Is(err, errTangled) && len(own) < len(history) {
		return j.takeBackEach(now, history)
	}
	return without, err
}

func (j Journal) takeBackEach(now checkpoint.Version, history []Entry) (_ checkpoint.Version, err error) {
	for _, change := range slices.Backward(joined(history)) {
		if now, err = j.without(now, change); err != nil {
			return checkpoint.Version{}, err
		}
	}
	return now, nil
}

// joined makes one change of those that follow each other with nothing in between.
func joined(history []Entry) (steps []checkpoint.Change) {
	for _, e := range history {
		if n := len(steps); n > 0 && steps[n-1].After.Same(e.Before) {
			steps[n-1].After = e.After
		} else {
			steps = append(steps, e.Change)
		}
	}
	return steps
}

// without returns what a version becomes without one change.
func (j Journal) without(now checkpoint.Version, c checkpoint.Change) (_ checkpoint.Version, err error) {
	switch {
	case c.Origin == checkpoint.Unsaved && now.Kind == checkpoint.Absent: // The buffer was never saved.
		return now, nil
	case c.Before.HoldsSame(c.After), now.HoldsSame(c.Before):
	case now.HoldsSame(c.After) && now.Kind != c.Before.Kind:
		return j.loaded(c.Before)
	case now.HoldsSame(c.After):
		before, err := j.loaded(c.Before)
		if err != nil {
			return now, err
		}
		now.Digest, now.Content = before.Digest, before.Content
	default:
		if now, err = j.merge(now, c); err != nil {
			return now, err
		}
	}
	switch {
	case c.Before.Kind != c.After.Kind, c.Before.Kind != now.Kind, c.Before.Mode == c.After.Mode:
	case now.Mode == c.After.Mode:
		now.Mode = c.Before.Mode
	case now.Mode != c.Before.Mode:
		return now, errTangled
	}
	return now, nil
}

func (j Journal) merge(now checkpoint.Version, c checkpoint.Change) (checkpoint.Version, error) {
	if now.Kind != checkpoint.File || c.Before.Kind != checkpoint.File || c.After.Kind != checkpoint.File {
		return now, errTangled
	}
	before, err := j.loaded(c.Before)
	if err != nil {
		return now, err
	}
	after, err := j.loaded(c.After)
	if err != nil {
		return now, errTangled // Without it, the later work cannot be told apart.
	}
	merge := workspace.Merge
	if form := formOf(before); form == formOf(after) && form != formOf(now) {
		merge = workspace.MergeText
	}
	if merged, ok := merge(after.Content, before.Content, now.Content); ok {
		return now.With(merged), nil
	}
	// If the change still applies, this text never had it.
	if _, lacks := merge(before.Content, after.Content, now.Content); lacks {
		return now, nil
	}
	return now, errTangled
}

// form is what editors hide of a text.
type form struct{ crlf, byteOrderMark bool }

func formOf(v checkpoint.Version) form {
	return form{
		crlf:          bytes.Contains(v.Content, []byte("\r\n")),
		byteOrderMark: bytes.HasPrefix(v.Content, []byte("\xef\xbb\xbf")),
	}
}

func (j Journal) loaded(v checkpoint.Version) (checkpoint.Version, error) {
	return writer.Loaded(func(digest string) ([]byte, error) { return j.Store.Content(digest) }, v)
}
