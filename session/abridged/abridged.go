// Package abridged finds text that a model must not store in a file, because it only stands for the file's text:
// our clipping marks, the line numbers of a listing, and placeholders for "the rest".
//
// It looks at what an edit adds. What a file already holds is never a reason.
package abridged

import (
	"fmt"
	"strings"
	"sync"

	"agentls/internal/base/cut"
	"agentls/internal/base/diff"
	"agentls/internal/base/lazy"
	"agentls/session/workspace"
)

// Finding is such text. As an error it is written for the model.
type Finding struct{ What, Advice string }

func (f Finding) Error() string { return "the new text holds " + f.What + "; " + f.Advice }

// Check returns a Finding if an edit adds such text.
func Check(edit workspace.Edit) error {
	before, after := workspace.Plain(string(edit.Before)), workspace.Plain(string(edit.After))
	f := file{kind: kindOf(edit.Path), before: before, numbered: sync.OnceValue(func() bool { return hasRows(before) })}
	if err := f.checkMarks(after); err != nil {
		return err
	}
	for _, hunk := range diff.Hunks(f.before, after) {
		if err := f.checkHunk(hunk); err != nil {
			return err
		}
	}
	return nil
}

// file is the text before an edit.
type file struct {
	kind   kind
	before string
	// numbered tells that it holds numbered data already.
	numbered func() bool
	// lines are those of before without their indentation, once they are needed.
	lines map[string]bool
}

func (f *file) holds(line string) bool {
	if f.lines == nil {
		f.lines = map[string]bool{}
		for own := range strings.Lines(f.before) {
			f.lines[strings.TrimSpace(own)] = true
		}
	}
	return f.lines[strings.TrimSpace(line)]
}

func (f *file) checkHunk(hunk diff.Hunk) error {
	line, done := hunk.NewLine, hunk.Start
	for _, change := range hunk.Changes {
		line += strings.Count(f.before[done:change.Start], "\n")
		if err := f.checkNumbers(change, line); err != nil {
			return err
		}
		if err := f.checkPlaceholders(change.New, hunk); err != nil {
			return err
		}
		line += strings.Count(change.New, "\n")
		done = change.End
	}
	return nil
}

// marks matches what agentls puts where it leaves out a part of a file, a patch or some output.
var marks = lazy.Regexp(`\[(?:…|\.\.\.) (?:\d+ bytes (?:left out|omitted)|left out to make room|output omitted|` +
	`the rest of the change is too large to show|the end follows when the command is done)(?: …| \.\.\.)?\]|` +
	`\[This output was dropped to make room[^\]\n]*\]`)

func (f *file) checkMarks(after string) error {
	found := marks().FindAllString(after, -1)
	if len(found) == 0 {
		return nil
	}
	held := map[string]bool{}
	for _, mark := range marks().FindAllString(f.before, -1) {
		held[mark] = true
	}
	for _, mark := range found {
		if !held[mark] {
			return Finding{
				What:   quote(mark) + ", a mark for text that was not shown",
				Advice: "read that part, or change only the text around it",
			}
		}
	}
	return nil
}

func quote(line string) string { return fmt.Sprintf("%q", cut.Head(strings.TrimSpace(line), 100)) }
