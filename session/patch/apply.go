package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentls/session/replace"
	"agentls/session/workspace"
)

// Apply makes all of the hunks in a file's content, or none. The path tells the file's language.
func Apply(path, content string, hunks []Hunk) (outcome replace.Outcome, err error) {
	text := replace.NewText(path, content)
	failed := func(i int, err error) error { return fmt.Errorf("hunk %d of %d: %w", i+1, len(hunks), err) }
	placed, cursor := make([]placement, len(hunks)), 0
	for i, hunk := range hunks {
		if placed[i], err = placeInBlock(text, hunk, cursor); err != nil {
			return replace.Outcome{}, failed(i, err)
		}
		cursor = max(cursor, placed[i].end())
	}
	var changes []workspace.Change
	for i, p := range placed {
		if err := p.checkRivals(placed[i+1:]); err != nil {
			return replace.Outcome{}, failed(i, err)
		}
		change, err := text.Change(p.Line, p.Old, p.New)
		if err != nil {
			return replace.Outcome{}, failed(i, err)
		}
		changes = append(changes, withoutContext(text, p.Line, len(p.Old), change))
		if p.Likeness != replace.Same {
			outcome.Loose = append(outcome.Loose, p.Line+1)
		}
	}
	var ok bool
	if outcome.Content, ok = text.With(changes); !ok {
		return replace.Outcome{}, errors.New("two hunks change the same lines; join them into one")
	}
	return outcome, nil
}

// withoutContext trims the lines that a change keeps at its ends, since two hunks may share those.
func withoutContext(text *replace.Text, line, count int, change workspace.Change) workspace.Change {
	old := text.Lines[line : line+count]
	for ; len(old) > 0 && strings.HasPrefix(change.New, old[0]+"\n"); old = old[1:] {
		change.Start += len(old[0]) + 1
		change.New = change.New[len(old[0])+1:]
	}
	for _, last := range slices.Backward(old) {
		rest, found := strings.CutSuffix(change.New, last+"\n")
		if !found || rest != "" && !strings.HasSuffix(rest, "\n") {
			break
		}
		change.End -= len(last) + 1
		change.New = rest
	}
	return change
}

// placement is a hunk at the first place that fits it.
type placement struct {
	Hunk
	replace.Place
	// rivals are the later places that fit it as well.
	rivals []replace.Place
}

func (p placement) end() int { return p.Line + len(p.Old) }

// checkRivals refuses a hunk that could as well be meant for a later place. The next hunk's place is a limit to that.
func (p placement) checkRivals(later []placement) error {
	if len(p.rivals) == 0 {
		return nil
	}
	rival := p.rivals[0].Line
	if len(later) > 0 && len(later[0].Old) > 0 && p.end() <= later[0].Line && later[0].Line < rival+len(p.Old) {
		return nil
	}
	return fmt.Errorf("it fits at line %d and at line %d; give it more lines of context, "+
		"or a line @@ with its function or class", p.Line+1, rival+1)
}

// place finds a hunk, from the line where the one before it ends.
func place(text *replace.Text, h Hunk, cursor int) (placement, error) {
	within, err := scopeOf(text, h.Anchors, cursor)
	switch {
	case err != nil:
		return placement{}, err
	case len(h.Old) == 0:
		return insertion(text, h, within)
	}
	all := text.Find(h.Old)
	if atEnd := len(text.Lines) - len(h.Old); h.AtEnd && len(all) > 0 && all[len(all)-1].Line == atEnd {
		return placement{Hunk: h, Place: all[len(all)-1]}, nil
	}
	found := from(all, within.start)
	switch {
	case len(found) > 0:
	case within.anchored:
		found = from(all, within.start-1) // The anchor is its first line too.
	default:
		found = all // It is out of order, or shares context with the hunk before.
	}
	if len(found) == 0 {
		return placeWithoutLastBlank(text, h, cursor, within, all)
	}
	// Trailing spaces must not send a hunk past its anchor's block.
	if !within.anchored || found[0].Likeness == replace.OtherIndentation {
		found = replace.Best(found)
	}
	p := placement{Hunk: h, Place: found[0], rivals: found[1:]}
	if within.anchored {
		p.rivals = from(p.rivals, within.again)
	}
	return p, nil
}

// placeWithoutLastBlank is for a model that takes the file's last line ending for one more line.
func placeWithoutLastBlank(
	text *replace.Text, h Hunk, cursor int, within scope, elsewhere []replace.Place,
) (placement, error) {
	old, fresh := len(h.Old)-1, len(h.New)-1
	if old > 0 && h.Old[old] == "" {
		h.Old = h.Old[:old]
		if fresh >= 0 && h.New[fresh] == "" {
			h.New = h.New[:fresh]
		}
		return place(text, h, cursor)
	}
	cause := errors.New("its context and removed lines do not occur; copy them exactly from the file")
	if len(elsewhere) > 0 {
		cause = fmt.Errorf("its lines occur at line %d, but not after its line @@", elsewhere[0].Line+1)
	}
	return placement{}, replace.Miss{Old: strings.Join(h.Old, "\n"), From: within.start, Cause: cause}
}

// insertion places a hunk without old lines: after its anchor, or else at the end.
func insertion(text *replace.Text, h Hunk, within scope) (placement, error) {
	switch {
	case h.AtEnd || len(h.Anchors) == 0:
		return placement{Hunk: h, Place: replace.Place{Line: len(text.Lines)}}, nil
	case within.anchored && within.again == len(text.Lines):
		return placement{Hunk: h, Place: replace.Place{Line: within.start}}, nil
	}
	return placement{}, errors.New("its line @@ does not name one place; give it lines of context")
}

func from(places []replace.Place, line int) []replace.Place {
	return slices.DeleteFunc(slices.Clone(places), func(p replace.Place) bool { return p.Line < line })
}

// scope is where a hunk's anchors lead.
type scope struct {
	start    int
	anchored bool
	// again is the next line that they could lead to as well, or else the number of lines.
	again int
}

func scopeOf(text *replace.Text, anchors []string, cursor int) (scope, error) {
	s := scope{start: cursor, again: len(text.Lines)}
	for i, anchor := range anchors {
		all := anchorPlaces(text, anchor)
		ahead := from(all, s.start)
		switch {
		case len(all) == 0 && len(anchors) == 1: // The hunk must then be unique by itself.
		case i == 0 && len(ahead) < len(all): // It may repeat the anchor of the hunk before.
		case len(ahead) == 0:
			return s, replace.Miss{Old: anchor, Cause: fmt.Errorf("its line @@ %s does not occur", anchor)}
		default:
			if !s.anchored && len(ahead) > 1 {
				s.again = ahead[1].Line
			}
			s.start, s.anchored = ahead[0].Line+1, true
		}
	}
	return s, nil
}

// anchorPlaces also takes the start of a line, as in "@@ def main". Models often drop an anchor's indentation.
func anchorPlaces(text *replace.Text, anchor string) []replace.Place {
	places := text.Find([]string{anchor})
	if len(places) > 0 {
		return replace.Best(places)
	}
	for i, line := range text.Lines {
		rest, found := strings.CutPrefix(strings.TrimSpace(line), strings.TrimSpace(anchor))
		if found && strings.IndexAny(rest, " (:{<[,") == 0 {
			places = append(places, replace.Place{Line: i})
		}
	}
	return places
}
