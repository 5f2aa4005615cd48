package safetext

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Printed returns what a terminal would leave of output: no escape sequences or
// control characters, and of a line that redraws itself, the last state.
func Printed(output string) string {
	var text strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(output, "\uFFFD")) {
		// Line by line, so that a sequence without an end cannot swallow the rest.
		line, ended := strings.CutSuffix(line, "\n")
		line = strings.TrimRight(ansi.Strip(line), "\r")
		for _, r := range line[strings.LastIndexByte(line, '\r')+1:] {
			if r == '\t' || !unicode.IsControl(r) {
				text.WriteRune(r)
			}
		}
		if ended {
			text.WriteByte('\n')
		}
	}
	return text.String()
}
