package markdown

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"

	"agentls/clients/tui/styled"
)

func FuzzRowsFitAndHoldOnlyTextAndColours(f *testing.F) {
	f.Add("# T\n\n- [x] *a* `b` [c](http://d) &#27;]52 \x1b[2J\n  1. 汉字\n\n> q\n\n```go\nx := \"\t\"\n```\n| a | b |\n|-|-:|\n| 1 | 2 |\n", uint8(4), uint8(7))
	f.Add(strings.Repeat("- > ", 8)+"deep", uint8(0), uint8(9))
	colours := regexp.MustCompile("\x1b\\[[0-9;:]*m")
	f.Fuzz(func(t *testing.T, text string, extraWidth, step uint8) {
		text, width := strings.ToValidUTF8(text, "\uFFFD"), 20+int(extraWidth) // As the wire gives it.
		stream := NewStream(styled.Basic(), width)
		var rows, shown []string
		for end := 0; end < len(text); end += 1 + int(step) {
			finished, open := stream.Advance(strings.ToValidUTF8(text[:end], ""))
			rows, shown = append(rows, finished...), append(shown, open...)
		}
		rows = append(rows, stream.Finish(text)...)
		require.Equal(t, strings.Join(NewStream(styled.Basic(), width).Finish(text), "\n"), strings.Join(rows, "\n"))
		for _, row := range append(rows, shown...) {
			require.False(t, strings.ContainsFunc(colours.ReplaceAllString(row, ""), unicode.IsControl), "%q", row)
			// A stray mark joins the margin before it, in a width on which terminals disagree.
			if !strings.ContainsFunc(row, func(r rune) bool { return unicode.In(r, unicode.Mark, unicode.Cf, unicode.Sk) }) {
				require.LessOrEqual(t, ansi.StringWidth(row), width, "%q", row)
			}
		}
	})
}
