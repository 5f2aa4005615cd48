// Package styled turns untrusted text into rows that are safe to write to a terminal.
// A row is one screen line that holds no escape sequence but styles and our own links, and ends unstyled.
package styled

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"agentls/internal/base/safetext"
)

// Style is the parameter list of an SGR sequence.
type Style string

// The styles that need no colour.
const (
	Plain     Style = ""
	Bold      Style = "1"
	Italic    Style = "3"
	Underline Style = "4"
	Reverse   Style = "7"
	Strike    Style = "9"
)

// With returns s overlaid by other.
func (s Style) With(other Style) Style {
	if s == Plain || other == Plain {
		return s + other
	}
	return s + ";" + other
}

// Paint returns text in this style, made harmless and on one line.
func (s Style) Paint(text string) string {
	return s.enclose(strings.ReplaceAll(Clean(text), "\n", " "))
}

func (s Style) enclose(clean string) string {
	if s == Plain || clean == "" {
		return clean
	}
	return "\x1b[" + string(s) + "m" + clean + "\x1b[m"
}

// Link makes painted text a link, in terminals that have links. The address must be our own.
func Link(url, painted string) string {
	return ansi.SetHyperlink(url) + painted + ansi.ResetHyperlink()
}

// Clean is safetext.Text with tabs expanded.
func Clean(text string) string { return strings.ReplaceAll(safetext.Text(text), "\t", "    ") }

// Next returns the first character of a text that is not empty, and its width in cells.
func Next(text string) (cluster string, width int) {
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return text[:1], 1
	}
	if strings.HasPrefix(text, "──") { // Every repaint measures two rules as wide as the screen.
		return "─", 1
	}
	return ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
}

// Width returns the cells that a row takes.
func Width(row string) int {
	width := 0
	for row != "" {
		if row[0] == ansi.ESC {
			end := "m"
			if strings.HasPrefix(row, "\x1b]") {
				end = "\a"
			}
			_, row, _ = strings.Cut(row, end)
			continue
		}
		cluster, cells := Next(row)
		row = row[len(cluster):]
		width += cells
	}
	return width
}

// Fit shortens a row to width, with an ellipsis.
func Fit(row string, width int) string {
	if len(row) <= width || Width(row) <= width {
		return row
	}
	return ansi.Truncate(row, max(width, 1), "…")
}

// Pad fills a row up to width with spaces in a style.
func Pad(row string, width int, fill Style) string {
	return row + fill.enclose(strings.Repeat(" ", max(width-Width(row), 0)))
}

// Spread puts left and right at the two ends of a row. Left gives way when they do not fit.
func Spread(left, right string, width int) string {
	room := width - Width(right)
	if right == "" || room < width/3 {
		return Fit(left, width)
	}
	return Pad(Fit(left, room-2), room, Plain) + right
}

// Widest returns the width of the widest row.
func Widest(rows []string) int {
	widest := 0
	for _, row := range rows {
		widest = max(widest, Width(row))
	}
	return widest
}

// Hang prefixes the first row with first and the others with rest, in place.
func Hang(first, rest string, rows []string) []string {
	for i := range rows {
		rows[i] = first + rows[i]
		first = rest
	}
	return rows
}
