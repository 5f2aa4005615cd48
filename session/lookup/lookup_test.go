package lookup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/position"
	"agentls/session/language"
	"agentls/session/workspace"
)

// canned is a folder, with a server that has one answer for each method. Real servers are in the tests of the tool.
type canned struct {
	root     string
	names    []string
	answers  map[language.Method]string
	encoding position.Encoding
	partial  string
	asked    []language.Question
}

// folder takes names and texts in turn.
func folder(t *testing.T, files ...string) *canned {
	c := &canned{root: workspace.RealPath(t.TempDir()), answers: map[language.Method]string{}}
	for i := 0; i < len(files); i += 2 {
		c.names = append(c.names, c.path(files[i]))
		require.NoError(t, os.WriteFile(c.path(files[i]), []byte(files[i+1]), 0o600))
	}
	return c
}

func (c *canned) path(name string) string { return filepath.Join(c.root, name) }

func (c *canned) lookup() *Lookup { return New(workspace.NewHub().Open(c.root, nil), c, c) }

func (c *canned) Ask(_ context.Context, q language.Question) (language.Answer, error) {
	c.asked = append(c.asked, q)
	result := strings.ReplaceAll(c.answers[q.Method], "ROOT", "file://"+filepath.ToSlash(c.root))
	return language.Answer{Result: []byte(result), Encoding: c.encoding, Partial: c.partial}, nil
}

func (c *canned) Diagnose(context.Context, []string) (language.Report, error) {
	return language.Report{}, nil
}

func (c *canned) Shows(path string) bool  { return !c.Guards(path) }
func (c *canned) Guards(path string) bool { return filepath.Base(path) == "hidden" }

func (c *canned) Holding(context.Context, string, func(string) bool) []string { return c.names }

func at(line, start, end int) string {
	return fmt.Sprintf(`{"start":{"line":%d,"character":%d},"end":{"line":%[1]d,"character":%[3]d}}`, line, start, end)
}

func TestNamesAsPeopleAndServersWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"parse": "parse", "pkg.Type.method": "pkg Type method", "Class::m": "Class m", "Class#m": "Class m",
		"(*List[T]).Push": "List Push", "f(Map<K, List<V>>, int)": "f", "run()": "run", "p->next": "p next",
		"impl<T> Show for Box<T>": "impl Show for Box", "Box.#size": "Box #size", "$el": "$el", "M:größe": "M größe",
	} {
		assert.Equal(t, want, strings.Join(parseName(written).words(), " "), written)
	}
	for _, bad := range []string{"", " ", "()", "+", "a\nb", strings.Repeat("a", maxName+1)} {
		assert.ErrorContains(t, checkName(bad), "is not a name", bad)
	}
}

func TestOnlyWholeWordsAreAskedAbout(t *testing.T) {
	c := folder(t, "a", "\uFEFFsum sums\r\n_sum $sum sumé sum2\r\n'😀' + sum\r\n")
	_, err := c.lookup().Find(t.Context(), Query{Name: "sum", Path: c.path("a"), Strict: true})
	require.ErrorContains(t, err, "may be in a comment or a string")
	var positions []position.Position
	for _, q := range c.asked {
		if q.Method == language.Definition {
			positions = append(positions, q.Position)
		}
	}
	// The first is in the word whether or not the mark counts.
	assert.Equal(t, []position.Position{{Line: 0, Character: 1}, {Line: 2, Character: 7}}, positions)
}

func TestEachFormOfALocation(t *testing.T) {
	location := `{"uri":"ROOT/b%20%C3%A9","range":` + at(1, 5, 8) + `}`
	link := `[{"targetUri":"ROOT/b%20%C3%A9","targetRange":` + at(0, 0, 1) + `,"targetSelectionRange":` + at(1, 5, 8) + `}]`
	for _, answer := range []string{location, "[" + location + "]", link} {
		c := folder(t, "a", "sum()", "b é", "@pure\r\nfunc sum")
		c.answers[language.Definition] = answer
		symbol, err := c.lookup().Find(t.Context(), Query{Name: "sum", Path: c.path("a")})
		require.NoError(t, err)
		assert.Equal(t, Place{Path: c.path("b é"), Line: 2, offset: 11}, symbol.At, answer)
	}

	c := folder(t, "a", "sum()")
	c.answers[language.Definition] = `{"uri":"jdt://contents/rt.jar/Math.class","range":` + at(9, 0, 3) + `}`
	symbol, err := c.lookup().Find(t.Context(), Query{Name: "sum", Path: c.path("a")})
	require.NoError(t, err)
	assert.Equal(t, []Place{{Path: "jdt://contents/rt.jar/Math.class", Line: 10}}, symbol.Definitions)

	c.answers[language.Definition] = `7`
	_, err = c.lookup().Find(t.Context(), Query{Name: "sum", Path: c.path("a")})
	assert.ErrorContains(t, err, "cannot be read")
}

func TestEachFormOfAnOutline(t *testing.T) {
	whole := func(from, to int) string {
		return fmt.Sprintf(`{"start":{"line":%d,"character":0},"end":{"line":%d,"character":0}}`, from, to)
	}
	tree := `[{"name":"Box","kind":5,"range":` + whole(0, 5) + `,"selectionRange":` + at(0, 6, 9) + `,"children":[
		{"name":"size","kind":6,"range":` + whole(1, 4) + `,"selectionRange":` + at(2, 5, 9) + `,"children":[
			{"name":"n","kind":13,"range":` + at(3, 2, 3) + `,"selectionRange":` + at(3, 2, 3) + `}]}]}]`
	flat := `[{"name":"n","kind":13,"containerName":"size","location":{"uri":"ROOT/a","range":` + at(3, 2, 3) + `}},
		{"name":"size()","kind":6,"containerName":"Box","location":{"uri":"ROOT/a","range":` + whole(1, 4) + `}},
		{"name":"Box","kind":5,"location":{"uri":"ROOT/a","range":` + whole(0, 5) + `}}]`
	for _, answer := range []string{tree, flat} {
		c := folder(t, "a", "class Box:\n @sized\n def size():\n  n = 1\n\n")
		c.answers[language.FileSymbols] = answer
		for part, want := range map[string][]int{"": {1, 3}, "box.SIZ": {3}, "other": nil} {
			places, err := c.lookup().Outline(t.Context(), c.path("a"), part)
			require.NoError(t, err)
			var lines []int
			for _, place := range places {
				lines = append(lines, place.Line)
			}
			assert.Equal(t, want, lines, part)
		}
	}
}

func TestEachFormOfAHover(t *testing.T) {
	for answer, want := range map[string]string{
		`null`:                 "",
		`{"contents":"n int"}`: "n int",
		`{"contents":{"language":"go","value":"n int"}}`:                                           "n int",
		`{"contents":[{"language":"go","value":"n int"},"","Counts."]}`:                            "n int\nCounts.",
		`{"contents":{"kind":"markdown","value":"` + "```go\\nn int\\n```" + `\n\n---\nCounts."}}`: "n int\nCounts.",
	} {
		c := folder(t, "a", "n")
		c.answers[language.Hover] = answer
		text, err := c.lookup().Type(t.Context(), Symbol{found: Place{Path: c.path("a")}})
		require.NoError(t, err)
		assert.Equal(t, want, text)
	}
}

func TestNoServerIsMadeToOpenAGuardedFile(t *testing.T) {
	c := folder(t, "a", "sum()", "hidden", "sum")
	c.answers[language.Definition] = `{"uri":"ROOT/hidden","range":` + at(0, 0, 3) + `}`
	_, err := c.lookup().Find(t.Context(), Query{Name: "Box.sum", Path: c.path("a")})
	var unclear Unclear
	require.ErrorAs(t, err, &unclear)
	assert.Equal(t, []Place{{Path: c.path("a"), Line: 1}}, unclear.Candidates)
	for _, q := range c.asked {
		assert.Equal(t, c.path("a"), q.Path)
	}
}
