package styled

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"":              {""},
		"one two three": {"one two", "three"},
		"abcdefghijk":   {"abcdefg", "hijk"},
		"a\n\nb\n":      {"a", "", "b"},
		"ab 汉字汉字汉":      {"ab 汉字", "汉字汉"},
		"👨‍👩‍👧👨‍👩‍👧👨‍👩‍👧👨‍👩‍👧": {"👨‍👩‍👧👨‍👩‍👧👨‍👩‍👧", "👨‍👩‍👧"},
		"\x1b[2J\tx": {"␛[2J   ", "x"},
	} {
		assert.Equal(t, want, Plain.Wrap(7, text), "%q", text)
	}
}

func TestAStyleEndsWithItsRow(t *testing.T) {
	assert.Equal(t, []string{"a \x1b[1mb\x1b[m", "\x1b[1mc\x1b[m"}, Wrap(3, Span{Text: "a "}, Span{Text: "b c", Style: Bold}))
}

func TestRowsFitAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("ab 汉é\u0301\n\t\x1b\u009b"))).Draw(t, "text")
		width := rapid.IntRange(2, 12).Draw(t, "width")
		rows := Chop(width, Span{Text: text, Style: Bold})
		assert.LessOrEqual(t, Widest(rows), width)
		assert.Equal(t, strings.ReplaceAll(Clean(text), "\n", ""), ansi.Strip(strings.Join(rows, "")))
	})
}
