package inline

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/secret"
)

// at makes a request of a text in which ‸ is the cursor.
func at(text string) Request {
	before, after, _ := strings.Cut(text, "‸")
	return Request{Path: "a.go", Text: before + after, Cursor: len(before)}
}

func TestAReplyIsFittedToItsGap(t *testing.T) {
	for name, c := range map[string]struct{ text, reply, want string }{
		"several lines":             {"f() {\n\t‸\n}\n", "a()\r\n\tb()\n", "a()\n\tb()"},
		"one line where it goes on": {"f(‸)\n", "a,\nb", "a,"},
		"a space before a word":     {"var ‸x\n", "big ", "big "},
		"the rest of the line":      {"f(‸)\n", "a, b)", "a, b"},
		"more than the rest":        {"f(‸)\n", "a, b);", "a, b"},
		"a part of the rest":        {"if f(‸) {\n", "a)", "a"},
		"its own bracket":           {"f(‸)\n", "g(x)", "g(x)"},
		"its own bracket, and one":  {"f(‸)\n", "g(x))", "g(x)"},
		"a closing quote":           {"f(\"‸\")\n", "hello\")", "hello"},
		"its own quotes":            {"x = ‸;\n", "\";\"", "\";\""},
		"only the rest":             {"f(‸)\n", ")", ""},
		"the lines below":           {"f() {\n\t‸\n}\n\ng() {}\n", "a()\n}\n\ng() {}", "a()"},
		"past the file's end":       {"f() {\n\t‸\n}\n", "a()\n}\n\nh() {}", "a()"},
		"only the next line":        {"\t‸\n\treturn x\n", "return x", ""},
		"its own block":             {"‸\n}\n", "if a {\nb\n}", "if a {\nb\n}"},
		"an inner block's end":      {"\tif a {‸\n}\n", "\n\t\tb\n\t}", "\n\t\tb\n\t}"},
		"Qwen's stop token":         {"x = ‸", "1<|endoftext|>more", "1"},
		"Code Llama's":              {"x = ‸", "1 <EOT>", "1"},
		"DeepSeek's":                {"x = ‸", "1<｜end▁of▁sentence｜>", "1"},
		"StarCoder's":               {"x = ‸", "1\n<file_sep>b.py", "1"},
		"an escape sequence":        {"x = ‸", "1\ny = \x1b[2J\nz", "1"},
		"a reversal":                {"x = ‸", "a\u202eb", ""},
		"a mask":                    {"x = ‸", "1\nkey = \"[secret: KEY]\"\nz", "1"},
		"blanks":                    {"x = ‸", " \n\n", ""},
	} {
		gap, ok := gapAt(at(c.text), secret.Masker{})
		require.True(t, ok, name)
		assert.Equal(t, c.want, gap.fit(Reply{Text: c.reply}), name)
	}
	assert.Equal(t, "a()", Gap{}.fit(Reply{Text: "a()\nb(1, ", Truncated: true}))
}

func TestAFileAsPeopleSaveItGivesTheSameGap(t *testing.T) {
	for _, text := range []string{"a\nb‸\nc\n", "\ufeffa\r\nb‸\r\nc\r\n", "a\rb‸\rc\r"} {
		gap, _ := gapAt(at(text), secret.Masker{})
		assert.Equal(t, Gap{Before: "a\nb", After: "\nc\n"}, gap, "%q", text)
	}
	for _, text := range []string{"‸", " \n‸\n", "\x00PNG‸"} {
		_, asked := gapAt(at(text), secret.Masker{})
		assert.False(t, asked, "%q", text)
	}
}

func TestALargeFileIsCutToWholeLinesAndALongLineToWholeCharacters(t *testing.T) {
	lines := strings.Repeat("a whole line\n", 10_000)
	gap, _ := gapAt(at(lines+"x‸\n"+lines), secret.Masker{})
	assert.Regexp(t, `^(a whole line\n){200,400}x$`, gap.Before)
	assert.Regexp(t, `^\n(a whole line\n){100,120}$`, gap.After)
	next, _ := gapAt(at(lines+"xy‸\n"+lines), secret.Masker{})
	assert.Equal(t, gap.Before+"y", next.Before, "the server's cache needs the same start")

	for pad := range 4 {
		line := strings.Repeat(";", pad) + strings.Repeat("😀", 100_000)
		gap, _ = gapAt(at(line+"‸"+line), secret.Masker{})
		assert.Regexp(t, `^(😀){1000}`, gap.Before)
		assert.Regexp(t, `^;*(😀){300,400}$`, gap.After)
		assert.LessOrEqual(t, len(gap.Before), beforeBytes+stride+3)
	}
}

func TestTypingAlong(t *testing.T) {
	suggested := kept{place: placeOf(at("a\r\nx = ‸\r\nz")), text: "f(1);\ng(2)"}
	for text, want := range map[string]Suggestion{
		"a\r\nx = ‸\r\nz":             {Text: "f(1);\ng(2)"},
		"a\r\nx = f‸\r\nz":            {Text: "(1);\ng(2)"},
		"a\r\nx = f(1);\r\n‸\r\nz":    {Text: "g(2)"},
		"a\r\nx = f(1);\r\ng(‸)\r\nz": {Text: "2"},
	} {
		got, known := suggested.rest(at(text))
		assert.True(t, known, "%q", text)
		assert.Equal(t, want, got, "%q", text)
	}
	got, _ := kept{place: placeOf(at("x = ‸\n")), text: "f(1);"}.rest(at("x = f(‸)\n"))
	assert.Equal(t, Suggestion{Text: "1);", Replaces: 1}, got)
	for _, text := range []string{
		"a\r\nx = h‸\r\nz", "a\r\nx =‸\r\nz", "b\r\nx = f‸\r\nz", "a\r\nx = f‸\r\ny", "a\r\nx = ‸f\r\nz", "‸",
		"a\r\nx = f(1);\r\ng(2)‸\r\nz",
	} {
		_, known := suggested.rest(at(text))
		assert.False(t, known, "%q", text)
	}
}
