package abridged

import (
	"strconv"
	"strings"

	"agentls/internal/base/diff"
)

// row is a line that starts as those of a listing do.
type row struct {
	line, text string
	number     int
	// tabbed tells that a tab or an arrow follows the number. A colon or a bar may just as well be code.
	tabbed bool
}

func parseRow(line string) (row, bool) {
	line = strings.TrimSuffix(line, "\n")
	numbered := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(numbered, "0123456789")
	if len(rest) == len(numbered) {
		return row{}, false
	}
	number, err := strconv.Atoi(numbered[:len(numbered)-len(rest)])
	for _, separator := range []string{"\t", "→", ": ", "| "} {
		if text, found := strings.CutPrefix(rest, separator); found && err == nil {
			return row{line: line, text: text, number: number, tabbed: separator == "\t" || separator == "→"}, true
		}
	}
	return row{}, false
}

// checkNumbers looks for a listing in a change whose new text starts at a line of the file.
func (f *file) checkNumbers(change diff.Change, line int) error {
	if f.kind == table {
		return nil
	}
	var rows []row
	// The empty line at the end closes the last series.
	for text := range strings.SplitSeq(change.New+"\n", "\n") {
		next, isRow := parseRow(text)
		if len(rows) > 0 && (!isRow || next.number != rows[len(rows)-1].number+1) {
			if f.isListing(rows, line-len(rows)) {
				return Finding{
					What:   "line numbers from a listing, as in " + quote(rows[0].line),
					Advice: "they are not part of the file, so give the text without them",
				}
			}
			rows = nil
		}
		if isRow {
			rows = append(rows, next)
		}
		line++
	}
	return nil
}

// isListing tells a listing from data with a numbered first column. The rows count up by one, and land at a line.
func (f *file) isListing(rows []row, line int) bool {
	inPlace := rows[0].number == line
	switch {
	case f.repeats(rows):
		return inPlace || rows[0].tabbed && (len(rows) > 1 || f.kind == source)
	case !inPlace || !rows[0].tabbed || f.numbered():
		return false
	}
	return f.kind == source || len(rows) > 2 && isRagged(rows)
}

// repeats reports whether most rows are lines of the file with a number put before them.
func (f *file) repeats(rows []row) bool {
	own, other := 0, 0
	for _, r := range rows {
		switch {
		case strings.TrimSpace(r.text) == "":
		case f.holds(r.text) && !f.holds(r.line):
			own++
		default:
			other++
		}
	}
	return own > 0 && own >= other
}

func hasRows(text string) bool {
	for line := range strings.Lines(text) {
		if r, isRow := parseRow(line); isRow && r.tabbed {
			return true
		}
	}
	return false
}

// isRagged reports whether some row has nothing after its number, or is indented and has other columns than the first.
func isRagged(rows []row) bool {
	columns := strings.Count(rows[0].text, "\t")
	for _, r := range rows {
		if r.text == "" || r.text[0] == '\t' && strings.Count(r.text, "\t") != columns {
			return true
		}
	}
	return false
}
