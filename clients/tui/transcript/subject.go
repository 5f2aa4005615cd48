package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/highlight"
	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// Subject is what an approval would allow, drawn in full: a command, or diffs.
type Subject struct {
	theme *styled.Theme
	head  []string
	// hunks are those of an edit that can be accepted in part.
	hunks [][]string
	// Cut tells that the edit may have more hunks than are drawn.
	Cut bool
}

// Subject draws what an approval would allow, with the text that its review has amended.
func (l Look) Subject(approval state.Approval) Subject {
	s := Subject{theme: l.Theme, head: l.command(approval.Command)}
	diffs := approval.Diffs
	if amended := approval.Review.Amended; amended != nil {
		diffs = []state.Diff{*amended}
		s.head = append(s.head, l.Theme.Warn.Paint("As you amended it")+"  "+l.diffCounts(*amended))
	}
	for _, diff := range diffs {
		if len(diffs) > 1 || diff.Path != approval.Path {
			s.head = append(s.head, l.DiffHeader(diff))
		}
		patch := strings.Split(diff.Patch, "\n")
		if approval.Revisable {
			s.hunks, _ = l.hunks(diff, patch, l.Width)
			s.Cut = diff.Cut
		} else {
			s.head = append(s.head, l.diff(diff, patch, l.Width)...)
		}
	}
	return s
}

func (l Look) command(command string) (rows []string) {
	if command == "" {
		return nil
	}
	code := highlight.New("sh", l.Theme)
	for line := range strings.SplitSeq(command, "\n") {
		rows = append(rows, styled.Chop(l.Width-2, code.Line(line)...)...)
	}
	return styled.Hang(l.Theme.Muted.Paint("$ "), "  ", rows)
}

// Hunks returns how many hunks can be ticked.
func (s Subject) Hunks() int { return len(s.hunks) }

// Ticks tells how a subject's hunks are marked.
type Ticks struct {
	Unticked []int
	// Picking tells that the keys act on the hunk Current.
	Picking bool
	Current int
}

// HasBoxes reports whether each hunk is drawn under a box to tick. A lone one needs none until it is unticked.
func (s Subject) HasBoxes(ticks Ticks) bool {
	return len(s.hunks) > 1 || len(s.hunks) == 1 && (ticks.Picking || len(ticks.Unticked) > 0)
}

// Height returns the number of all rows.
func (s Subject) Height(ticks Ticks) int { return s.Top(len(s.hunks), ticks) }

// Top returns the number of rows above a hunk.
func (s Subject) Top(hunk int, ticks Ticks) int {
	top := len(s.head)
	for _, rows := range s.hunks[:hunk] {
		top += len(rows)
	}
	if s.HasBoxes(ticks) {
		top += hunk
	}
	return top
}

// Rows returns at most count rows, from the row first on. It runs on each key, so it draws no others.
func (s Subject) Rows(ticks Ticks, first, count int) (rows []string) {
	at := 0
	inView := func(part []string) []string {
		from, to := min(max(first-at, 0), len(part)), min(max(first+count-at, 0), len(part))
		at += len(part)
		return part[from:to]
	}
	rows = append(rows, inView(s.head)...)
	for n, hunk := range s.hunks {
		if at >= first+count {
			break
		}
		if s.HasBoxes(ticks) && len(inView([]string{""})) > 0 {
			rows = append(rows, s.box(n, ticks))
		}
		for _, row := range inView(hunk) {
			if slices.Contains(ticks.Unticked, n) {
				row = s.theme.Muted.Paint(ansi.Strip(row))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (s Subject) box(n int, ticks Ticks) string {
	mark, style := "  ", s.theme.Muted
	if ticks.Picking && n == ticks.Current {
		mark, style = "▸ ", s.theme.Accent.With(styled.Bold)
	}
	name := fmt.Sprint("hunk ", n+1)
	if !s.Cut {
		name += fmt.Sprint(" of ", len(s.hunks))
	}
	if slices.Contains(ticks.Unticked, n) {
		return style.Paint(mark+"[ ] "+name) + "  " + s.theme.Warn.Paint("left out")
	}
	return style.Paint(mark + "[x] " + name)
}
