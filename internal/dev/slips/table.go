package slips

import (
	"fmt"
	"slices"
	"strings"
)

// Score is one program's run through the slips.
type Score struct {
	Program string
	// FirstRequest is the size in bytes of the first request that offers tools.
	FirstRequest int
	// Outcomes are by the slip's name.
	Outcomes map[string]Outcome
}

// Table returns the scores in Markdown: a summary, and then each slip.
func Table(all []Slip, scores []Score) string {
	var out strings.Builder
	row := func(label string, cell func(Score) any) {
		out.WriteString("| " + label + " |")
		for _, score := range scores {
			fmt.Fprintf(&out, " %v |", cell(score))
		}
		out.WriteString("\n")
	}
	header := func() {
		row("", func(s Score) any { return s.Program })
		row("---", func(Score) any { return "---" })
	}
	header()
	row("right with no extra step", func(s Score) any { return s.share(all) })
	row("the same, of the slips that all can make", func(s Score) any { return s.share(common(all, scores)) })
	row("damaged a file", func(s Score) any { return s.count(Damage) })
	row("changed only white space or quotes that it should have kept", func(s Score) any { return s.count(Restyled) })
	row("bytes of the first request", func(s Score) any { return s.FirstRequest })
	out.WriteString("\n")
	header()
	for _, slip := range all {
		row(slip.Name, func(s Score) any { return s.Outcomes[slip.Name] })
	}
	return out.String()
}

// share leaves traps out, since a program that refused everything would get those right.
func (s Score) share(all []Slip) string {
	var right, made int
	for _, slip := range all {
		outcome := s.Outcomes[slip.Name]
		if slip.Control() || slip.Trap() || outcome == Unsayable {
			continue
		}
		made++
		if outcome == Right {
			right++
		}
	}
	return fmt.Sprintf("%d of %d (%d%%)", right, made, 100*right/max(made, 1))
}

func (s Score) count(wanted Outcome) (count int) {
	for _, outcome := range s.Outcomes {
		if outcome == wanted {
			count++
		}
	}
	return count
}

func common(all []Slip, scores []Score) []Slip {
	return slices.DeleteFunc(slices.Clone(all), func(slip Slip) bool {
		return slices.ContainsFunc(scores, func(s Score) bool { return s.Outcomes[slip.Name] == Unsayable })
	})
}
