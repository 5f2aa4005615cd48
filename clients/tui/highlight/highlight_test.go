package highlight

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/clients/tui/styled"
)

func tagged(h *Highlighter, line string) string {
	var out strings.Builder
	for _, span := range h.Line(line) {
		if span.Style != styled.Plain && span.Text != "" {
			span.Text = string(span.Style) + "<" + span.Text + ">"
		}
		out.WriteString(span.Text)
	}
	return out.String()
}

func TestARegionGoesOnAcrossLines(t *testing.T) {
	h := New(".GO", &styled.Theme{Keyword: "K", Literal: "S", Number: "N", Function: "F", Muted: "C"})
	assert.Equal(t, `K<if> F<iffy>(S<"a//b">, N<12>) C</* if>`, tagged(&h, `if iffy("a//b", 12) /* if`))
	assert.Empty(t, tagged(&h, ""))
	assert.Equal(t, "C<for */> K<for>", tagged(&h, "for */ for"))
	assert.Equal(t, "K<for> C<// x>", tagged(&h, "for // x"))
}

func TestEveryLanguageColoursAndKeepsTheText(t *testing.T) {
	const line = "+x = f(\"é\\\"\", 'it) # 1 -- <a b=`c` /* 汉 \t"
	for _, l := range languages() {
		h := New(strings.Fields(l.names)[0], styled.Basic())
		text, styles := "", styled.Plain
		for _, span := range h.Line(line) {
			text, styles = text+span.Text, styles+span.Style
		}
		assert.Equal(t, line, text, l.names)
		assert.NotEmpty(t, styles, l.names)
	}
}
