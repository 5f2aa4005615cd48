package workspace

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentls/session/state"
)

// shiftJIS has two comments that look alike to a model, and one whose bytes happen to be UTF-8.
const shiftJIS = "// \x93\xfa\r\nx = 1\r\n// \x8c\xea\r\ny = 2\n// \xc2\xb1\r\n"

func TestAFileThatIsNotUTF8TakesOnlyASCII(t *testing.T) {
	shown := preview([]byte(shiftJIS))
	for name, c := range map[string]struct{ text, want string }{
		"ASCII":                 {strings.Replace(shown, "1", "3", 1), strings.Replace(shiftJIS, "1", "3", 1)},
		"a U+FFFD for a byte":   {strings.ReplaceAll(shown, "\uFFFD", "\uFFFD\uFFFD") + "z\n", shiftJIS + "z\r\n"},
		"a comment goes":        {strings.Replace(shown, "// \uFFFD\n", "", 1), strings.TrimPrefix(shiftJIS, "// \x93\xfa\r\n")},
		"one of two alike":      {strings.Replace(shown, "// \uFFFD\nx = 1\n", "", 1), ""},
		"Japanese":              {strings.Replace(shown, "1", "'語'", 1), ""},
		"more of what is UTF-8": {shown + "±\n", ""},
		"beside lost bytes":     {strings.Replace(shown, "//", "#", 1), ""},
	} {
		edit := Edit{Before: []byte(shiftJIS), After: Overwrite([]byte(shiftJIS), c.text)}
		amended, err := Edit{Before: edit.Before, After: []byte("other\n")}.Revise(state.Answer{Content: &c.text})
		if c.want == "" {
			assert.ErrorContains(t, edit.CheckEncoding(), "not UTF-8", name)
			assert.ErrorContains(t, err, "not UTF-8", name)
			continue
		}
		assert.NoError(t, edit.CheckEncoding(), name)
		assert.NoError(t, err, name)
		assert.Equal(t, c.want, string(edit.After), name)
		assert.Equal(t, c.want, string(amended.After), name)
	}
}

func TestOverwriteKeepsTheEndingsOfLinesThatStay(t *testing.T) {
	assert.Equal(t, "\uFEFFa\nb\n", string(Overwrite([]byte("\uFEFFa\n"), "a\r\nb\r\n")))
	assert.Equal(t, "a\r\n", string(Overwrite(nil, "a\r\n")), "a new file is written as given")
}

func TestAnInsertedLineChangesNoOtherByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mark := rapid.SampledFrom([]string{"", byteOrderMark}).Draw(t, "mark")
		head, tail := mark+texts("\xe9", "\x93\xfa").Draw(t, "head")+"\n", texts("\xe9", "\x93\xfa").Draw(t, "tail")
		before := []byte(head + tail)
		text := preview([]byte(head)) + "new\n" + preview([]byte(tail))
		amended, err := Edit{Before: before, After: []byte("other\n")}.Revise(state.Answer{Content: &text})
		require.NoError(t, err)
		for _, after := range [][]byte{amended.After, Overwrite(before, text)} {
			assert.Contains(t, []string{head + "new\n" + tail, head + "new\r\n" + tail}, string(after))
		}
	})
}
