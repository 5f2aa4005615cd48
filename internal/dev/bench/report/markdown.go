package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Markdown returns the run as tables that read well in a terminal too.
func (r Run) Markdown() string {
	if len(r.Programs) == 0 {
		return ""
	}
	return "### Targets\n\n" + r.conditions() + "\n\n" + table(r.targetRows()) +
		"\n### All figures\n\n" + table(r.figureRows()) + r.absences()
}

func (r Run) conditions() string {
	var versions []string
	for _, p := range r.contestants() {
		versions = append(versions, p.Name+" "+p.Version)
	}
	return fmt.Sprintf("%s. The run took %v on %s.\n%s.", r.Machine,
		time.Duration(r.Seconds)*time.Second, r.Started.Format(time.DateOnly), strings.Join(versions, ", "))
}

func (r Run) targetRows() [][]string {
	head := []string{"measure"}
	for _, p := range r.contestants() {
		head = append(head, p.Name)
	}
	rows := [][]string{append(head, "target", "ratio", "result")}
	for _, t := range targets() {
		if t.scenario != everywhere && !slices.Contains(r.Scenarios, t.scenario) {
			continue
		}
		row := []string{t.label}
		for _, p := range r.contestants() {
			row = append(row, t.text(p))
		}
		ratio, verdict := t.judge(r)
		rows = append(rows, append(row, t.goal.label, ratio, verdict))
	}
	return rows
}

func (r Run) figureRows() [][]string {
	rows := [][]string{{"scenario", "program"}}
	for _, figure := range allFigures() {
		rows[0] = append(rows[0], string(figure))
	}
	for _, scenario := range r.Scenarios {
		label := scenario
		for _, p := range r.Programs {
			if outcome, ran := p.Outcomes[scenario]; ran {
				rows = append(rows, append([]string{label, p.Name}, outcome.cells()...))
				label = ""
			}
		}
	}
	return rows
}

func (o Outcome) cells() []string {
	cells := make([]string, len(allFigures()))
	if o.Figures == nil {
		cells[0] = o.absence()
	}
	for i, figure := range allFigures() {
		if value, ok := o.Figures[figure]; ok {
			cells[i] = number(value)
		}
	}
	return cells
}

// absences lists the reasons for the figures that are missing.
func (r Run) absences() string {
	var list string
	for _, p := range r.Programs {
		byReason := map[string][]string{}
		for _, scenario := range r.Scenarios {
			if outcome, ran := p.Outcomes[scenario]; ran && outcome.Figures == nil {
				byReason[outcome.String()] = append(byReason[outcome.String()], scenario)
			}
		}
		for _, reason := range slices.Sorted(maps.Keys(byReason)) {
			list += fmt.Sprintf("\n- %s (%s) %s.", p.Name, strings.Join(byReason[reason], ", "), reason)
		}
	}
	if list != "" {
		list += "\n"
	}
	return list
}

func table(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var rule []string
	for _, width := range widths {
		rule = append(rule, strings.Repeat("-", width))
	}
	var text strings.Builder
	for _, row := range slices.Insert(rows, 1, rule) {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
		}
		text.WriteString("|\n")
	}
	return text.String()
}
