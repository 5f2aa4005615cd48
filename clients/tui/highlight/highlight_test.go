package highlight

import (
	"iter"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
	"github.com/stretchr/testify/assert"

	"agentls/clients/tui/styled"
)

var letters = &styled.Theme{Keyword: "K", Literal: "S", Number: "N", Function: "F", Muted: "C", Good: "G", Bad: "B"}

// tagged returns a line with each run of one style as STYLE«text».
func tagged(h *Highlighter, line string) string {
	var out strings.Builder
	last := styled.Plain
	for _, span := range append(h.Line(line), styled.Span{}) {
		if span.Style != last && last != styled.Plain {
			out.WriteString("»")
		}
		if span.Style != last && span.Style != styled.Plain {
			out.WriteString(string(span.Style) + "«")
		}
		out.WriteString(span.Text)
		last = span.Style
	}
	return out.String()
}

func TestCommentsAndStringsGoOnAcrossLines(t *testing.T) {
	tags := regexp.MustCompile(`[A-Z]«|»`)
	for language, lines := range map[string][]string{
		".GO":    {`K«if» F«iffy»(S«"a//b"», N«12») C«/* if»`, "", "C«for */» K«for»", "s := S«`a»", "S«if`» + S«`b»", "S«if`» C«// x»", "K«if»"},
		"ts":     {"C«/**»", "C« * if it's so»", "C« */»", "a = S«`x»", "S«${»f(N«1»)S«} if»", "S«if`»;", "K«if» (a) K«return»"},
		"py":     {`s = S«"""doc»`, `S«for x»`, `S«"""»`, "s = S«f'''a {»bS«}»", "S«if'''»", "K«return» N«None»"},
		"lua":    {"C«--[[ a»", "C«if ]]» K«if» x"},
		"html":   {"it's C«<!-- x»", "C«<b> -->»", "<K«p»>"},
		"md":     {"```go", "if x", "```", "S«`a`» it's"},
		"yml":    {"K«a»: it's", "K«b»: N«1» C«# c»"},
		"json":   {"{", `  K«"a"»: [`, `    S«"b"»`, "  ],", `  K«"c"»: S«"d"»,`, `  K«"e"»: N«1»`},
		"toml":   {"[K«table»]", `K«key» = S«"v"»`},
		"cpp":    {"K«#include» S«<x>»", "K«int» x;"},
		"diff":   {"C«@@ -1 +1 @@»", "B«-a»", "G«+b»", " c"},
		"nosuch": {"if x"},
	} {
		h := New(language, letters)
		for _, want := range lines {
			assert.Equal(t, want, tagged(&h, tags.ReplaceAllString(want, "")), language)
		}
	}
}

func TestWhatIsReadAgainStaysShort(t *testing.T) {
	h := New("js", letters)
	h.Line("a = `")
	for range 200 {
		assert.Equal(t, "S«if ${»bS«}»", tagged(&h, "if ${b}"))
	}
	assert.LessOrEqual(t, len(h.opening), maxLine)
}

func TestTheUsualLanguagesColourAndKeepTheText(t *testing.T) {
	const names = "go js jsx mjs ts tsx py rs c h cpp java kt cs scala swift dart php rb ex lua sh zsh fish sql json jsonc yml toml html xml css diff"
	for name := range strings.FieldsSeq(names) {
		h := New(name, letters)
		styles := styled.Plain
		for _, line := range []string{"+x = f(\"é\\\"\", 'it) # 1 -- <a b=`c` /* 汉 \t", "", "caf\xe9 = 1\r"} {
			text := ""
			for _, span := range h.Line(line) {
				text, styles = text+span.Text, styles+span.Style
			}
			assert.Equal(t, line, text, name)
		}
		assert.NotEmpty(t, styles, name)
	}
}

type timedOut struct{ chroma.Lexer }

func (timedOut) Tokenise(*chroma.TokeniseOptions, string) (iter.Seq[chroma.Token], error) {
	return func(func(chroma.Token) bool) { panic("match timeout") }, nil
}

func TestALexerThatTimesOutLeavesTheRestPlain(t *testing.T) {
	h := Highlighter{theme: letters, lexer: timedOut{lexers.Get("go")}}
	assert.Equal(t, "if x", tagged(&h, "if x"))
	assert.Nil(t, h.lexer)
}

func BenchmarkLine(b *testing.B) {
	h := New("go", letters)
	for b.Loop() {
		h.Line(`	if value, ok := lookUp(table, "name", 12); ok { // a line of the usual length`)
	}
}
