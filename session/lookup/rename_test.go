package lookup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/position"
	"agentls/session/language"
)

func edit(at, text string) string { return fmt.Sprintf(`{"range":%s,"newText":%q}`, at, text) }

func changes(file string, edits ...string) string {
	return `{"changes":{"ROOT/` + file + `":[` + strings.Join(edits, ",") + `]}}`
}

func (c *canned) rename(t *testing.T, answer string) (Renaming, error) {
	c.answers[language.Rename] = answer
	home := Place{Path: c.path("a")}
	return c.lookup().Rename(t.Context(), Symbol{At: home, home: home, word: "sum"}, "total")
}

func TestARenameKeepsEveryOtherByte(t *testing.T) {
	const text = "\uFEFFsum = 1\r\n'é😀' + sum\n{sum}"
	const want = "\uFEFFtotal = 1\r\n'é😀' + total\n{sum: total}"
	for encoding, widths := range map[position.Encoding][2]int{"": {1, 8}, position.UTF8: {3, 11}, position.UTF32: {1, 7}} {
		for _, mark := range []int{0, widths[0]} {
			edits := []string{
				edit(at(2, 1, 4), "sum: total"), edit(at(0, mark, mark+3), "total"), edit(at(1, widths[1], widths[1]+3), "total"),
			}
			documents := `{"changes":{"ROOT/ignored":[]},"documentChanges":[{"textDocument":{"uri":"ROOT/a","version":null},"edits":[` +
				strings.Join(edits, ",") + `]}]}`
			for _, answer := range []string{changes("a", edits...), documents} {
				c := folder(t, "a", text)
				c.encoding = encoding
				renaming, err := c.rename(t, answer)
				require.NoError(t, err, answer)
				assert.Equal(t, want, string(renaming.Edits[0].After))
				assert.Equal(t, 3, renaming.Places)
			}
		}
	}
}

const wholeFile = `{"start":{"line":0,"character":0},"end":{"line":9,"character":0}}`

func TestOtherShapesOfARename(t *testing.T) {
	for want, answer := range map[string]string{
		"total = 1\r\nsums($total)\r\n":    changes("a", edit(wholeFile, "total = 1\r\nsums($total)\r\n")),
		"sum = 1\r\nsums($total)\r\n":      changes("a", edit(at(1, 6, 9), "total"), edit(at(1, 6, 9), "total")),
		"total: sum = 1\r\nsums($sum)\r\n": changes("a", edit(at(0, 0, 0), "total: ")),
	} {
		renaming, err := folder(t, "a", "sum = 1\r\nsums($sum)\r\n").rename(t, answer)
		require.NoError(t, err)
		assert.Equal(t, want, string(renaming.Edits[0].After))
	}
}

func TestARenameThatDoesNotFitIsRefused(t *testing.T) {
	good := edit(at(0, 0, 3), "total")
	for _, row := range [][2]string{
		{changes("a", good, edit(at(1, 1, 4), "total")), "does not fit"},
		{changes("a", good, edit(at(1, 0, 3), "total")), "does not fit"},
		{changes("a", good, edit(at(7, 0, 3), "total")), "does not fit"},
		{changes("a", good, edit(at(0, 0, 3), "other")), "does not fit"},
		{changes("a", edit(at(0, 3, 0), "total")), "does not fit"},
		{changes("a", edit(wholeFile, "total = 1\n")), "does not fit"},
		{changes("a", `{"range":`+at(0, 0, 3)+`,"snippet":{"value":"total"}}`), "does not fit"},
		{changes("hidden", edit(at(0, 1, 4), "total")), "a file that you may not read"},
		{changes("gone", good), "cannot read gone"},
		{changes("../b", good), "outside the workspace"},
		{`{"changes":{"untitled:1":[` + good + `]}}`, "outside the workspace"},
		{`{"documentChanges":[{"textDocument":{"uri":"ROOT/a"},"edits":[` + good + `]},
			{"kind":"rename","oldUri":"ROOT/a","newUri":"ROOT/b"}]}`, "would also rename files"},
		{`null`, "cannot rename sum"},
	} {
		_, err := folder(t, "a", "sum = 1\nsums = 2\n", "hidden", "sum").rename(t, row[0])
		assert.ErrorContains(t, err, row[1], row[0])
	}

	c := folder(t, "a", "sum")
	c.partial = "gopls is still indexing"
	_, err := c.rename(t, changes("a", good))
	assert.ErrorContains(t, err, "could miss places, since gopls is still indexing")
}

func TestNewNames(t *testing.T) {
	for _, name := range []string{"total", "Box.total"} {
		word, err := NewWord("Box.sum", name)
		require.NoError(t, err)
		assert.Equal(t, "total", word)
	}
	for _, bad := range []string{"sum", "Other.total", "two words", "a;b", "a\nb", "a=1", "1st", ""} {
		_, err := NewWord("Box.sum", bad)
		assert.Error(t, err, bad)
	}
}

func TestARenameDoesNotTrustAnIndexAlone(t *testing.T) {
	files := []string{"a", "sum"}
	for i := range maxFiles + 1 {
		files = append(files, fmt.Sprintf("b%02d", i), "sum")
	}
	c := folder(t, files...)
	declared := `{"uri":"ROOT/a","range":` + at(0, 0, 3) + `}`
	c.answers[language.Definition] = declared
	c.answers[language.WorkspaceSymbols] = `[{"name":"sum","location":` + declared + `}]`
	c.answers[language.FileSymbols] = c.answers[language.WorkspaceSymbols]
	_, err := c.lookup().Find(t.Context(), Query{Name: "sum"})
	require.NoError(t, err)

	_, err = c.lookup().Find(t.Context(), Query{Name: "sum", Strict: true})
	var unclear Unclear
	require.ErrorAs(t, err, &unclear)
	assert.Equal(t, Unclear{"32 files have the name sum; give the path and line of one", []Place{{Path: c.path("a"), Line: 1}}}, unclear)
}
