package cut

import (
	"fmt"
	"strings"
)

// Headline returns the start of a text's first line, for a title.
func Headline(text string) string {
	const limit = 72
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	runes := []rune(strings.Join(strings.Fields(line[:min(len(line), 8*limit)]), " "))
	if len(runes) > limit || rest != "" {
		return string(runes[:min(len(runes), limit-1)]) + "…"
	}
	return string(runes)
}

// Few returns the first names of a list, and then how many more there are.
func Few(names []string, limit int) []string {
	if len(names) <= limit {
		return names
	}
	return append(names[:limit:limit], fmt.Sprintf("and %d more", len(names)-limit))
}

// Names returns Few on one line.
func Names(names []string, limit int) string {
	return strings.ReplaceAll(strings.Join(Few(names, limit), ", "), "\n", `\n`)
}

// Listing returns a new line with a heading and some names, or "" if there are none.
func Listing(heading string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "\n" + heading + ": " + Names(names, 20)
}
