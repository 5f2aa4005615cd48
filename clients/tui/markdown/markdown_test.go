package markdown

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"agentls/clients/tui/styled"
)

func plain(text string, width int) string {
	return ansi.Strip(strings.Join(NewStream(styled.Basic(), width).Finish(text), "\n"))
}

func TestBlocks(t *testing.T) {
	for text, want := range map[string]string{
		"# Title\nSome *text* &amp; `a\\*b`.":               "Title\nSome text & a\\*b.",
		"one\r\n\r\n\r\ntwo\r\n":                            "one\n\ntwo",
		"- a long item that has to wrap\n  - sub\n- [x] b":  "• a long item that has\n  to wrap\n  • sub\n✓ b",
		"- [ ] a long task that has to wrap":                "○ a long task that has\n  to wrap",
		"|a|b|\n|-|-|\n|a_long_identifier|another_one|":     "a: a_long_identifier\nb: another_one",
		"1. a\n1. b\n\n1. c\n\ntext\n\n1. d":                "1. a\n2. b\n\n3. c\n\ntext\n\n1. d",
		"1. run\n   ```sh\n   ls\n   ```\n2. done":          "1. run\n\n     ls\n\n2. done",
		"> said\n\n[x](http://y) <b>":                       "▎ said\n\nx (http://y) <b>",
		"__init__.py __a b__ **c**\n__set_name__":           "__init__.py a b c\n__set_name__",
		"[1]: http://y":                                     "[1]: http://y",
		"````\n```\n# not a title\n````\nafter":             "  ```\n  # not a title\n\nafter",
		"| a | n |\n|---|--:|\n| 汉 | 1 |\n| b | 100 |":      "a      n\n──   ───\n汉     1\nb    100",
		"|alpha|bravo|charlie|delta|\n|-|-|-|-|\n|1|2|3|4|": "alpha: 1\nbravo: 2\ncharlie: 3\ndelta: 4",
		"|alpha|bravo|charlie|delta|\n|-|-|-|-|":            "alpha\nbravo\ncharlie\ndelta",
	} {
		assert.Equal(t, want, plain(text, 24), "%q", text)
	}
}

func TestCodeBlocks(t *testing.T) {
	assert.Equal(t, []string{"a\n\tb\n", "c\n", "open"}, CodeBlocks("x\n```go\na\n\tb\n```\n- ~~~\n  c\n  ~~~\n```\nopen"))
}

func TestRowsDoNotDependOnChunks(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\n", "\n\n", "word ", "汉", "- ", "1. ", "  ", "# ", "> ", "```", "```go", "/*", "**", "| a | b |", "|-|-|", "&#27;", "\x1b"})
	rapid.Check(t, func(t *rapid.T) {
		text, width := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""), rapid.IntRange(1, 40).Draw(t, "width")
		stream := NewStream(styled.Basic(), width)
		var rows []string
		for end := range text {
			finished, _ := stream.Advance(text[:end])
			rows = append(rows, finished...)
		}
		assert.Equal(t, NewStream(styled.Basic(), width).Finish(text), append(rows, stream.Finish(text)...))
	})
}

func TestTheOpenBlockStaysSmall(t *testing.T) {
	for name, text := range map[string]string{
		"code":      "```go\n" + strings.Repeat("x := 1\n", 3000),
		"list":      strings.Repeat("- item x\n", 3000),
		"nested":    "- top\n" + strings.Repeat("  - item x\n", 3000),
		"paragraph": strings.Repeat("line x\n", 3000),
		"one line":  strings.Repeat("word x ", 3000),
		"one word":  strings.Repeat("汉字汉x", 3000),
		"table":     "| a |\n|-|\n" + strings.Repeat("| cell x |\n", 3000),
	} {
		stream, drawn := NewStream(styled.Basic(), 80), 0
		for end := 0; end < len(text); end += 997 {
			finished, _ := stream.Advance(text[:end])
			drawn += strings.Count(strings.Join(finished, ""), "x")
			assert.Less(t, len(stream.prose)+end-stream.read, maxBlockBytes+maxLineBytes, name)
		}
		assert.Equal(t, 3000, drawn+strings.Count(strings.Join(stream.Finish(text), ""), "x"), name)
	}
}
