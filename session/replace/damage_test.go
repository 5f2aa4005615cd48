package replace

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// statement is a line of a program, apart from any style.
type statement struct {
	depth int
	text  string
}

// style is how a file or a model writes statements.
type style struct {
	unit, trail string
	// dedent is how many levels are missing, and from is the first line's number in a listing, or 0.
	dedent, from int
}

func (s style) write(program []statement) (lines []string) {
	for i, line := range program {
		text := strings.Repeat(s.unit, line.depth-s.dedent) + line.text + s.trail
		if s.from > 0 {
			text = fmt.Sprintf("%d\t%s", s.from+i, text)
		}
		lines = append(lines, text)
	}
	return lines
}

// statements open one block at a time, and close any number.
func statements(t *rapid.T, name string, depth, least, most int) (program []statement) {
	for i := range rapid.IntRange(least, most).Draw(t, "count") {
		depth = rapid.IntRange(0, depth+1).Draw(t, "depth")
		program = append(program, statement{depth, fmt.Sprintf(`%s%d("x")`, name, i)})
	}
	return program
}

// A model that means the right edit, and writes it in a style of its own, gets the right file or a refusal.
func TestAnEditInAnotherStyleKeepsTheProgramsMeaning(t *testing.T) {
	made, refused := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		units := rapid.SampledFrom([]string{"\t", "  ", "    "})
		file := style{unit: units.Draw(t, "the file's unit")}
		program := append([]statement{{0, "top()"}, {1, "inner()"}, {2, "innermost()"}}, statements(t, "old", 2, 2, 8)...)
		start := rapid.IntRange(0, len(program)-2).Draw(t, "start")
		end := rapid.IntRange(start+2, len(program)).Draw(t, "end")
		old := program[start:end]
		at := rapid.IntRange(1, len(old)).Draw(t, "at")
		fresh := slices.Concat(old[:at], statements(t, "new", old[at-1].depth, 1, 3), old[min(at+1, len(old)):])

		model := style{unit: file.unit, trail: rapid.SampledFrom([]string{"", " "}).Draw(t, "trail")}
		showsUnit := slices.ContainsFunc(old[1:], func(line statement) bool { return line.depth > 0 })
		if showsUnit && rapid.Bool().Draw(t, "another unit") {
			model.unit = units.Draw(t, "the model's unit")
		} else {
			byDepth := func(a, b statement) int { return a.depth - b.depth }
			model.dedent = rapid.IntRange(0, slices.MinFunc(slices.Concat(old, fresh), byDepth).depth).Draw(t, "dedent")
		}
		model.from = rapid.SampledFrom([]int{0, start + 1}).Draw(t, "from")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		save := func(program []statement) string { return strings.Join(file.write(program), ending) + ending }

		after, err := one("a.py", save(program), ended(model.write(old)), ended(model.write(fresh)))
		if err != nil {
			refused++
			return
		}
		made++
		want := save(slices.Concat(program[:start], fresh, program[end:]))
		require.Equal(t, want, strings.ReplaceAll(after, " "+ending, ending))
	})
	require.Greater(t, made, 9*refused, "most edits are made")
}

// Whatever is quoted, an edit changes one stretch of the file, which reads like the old text, into one like the new.
func FuzzApply(f *testing.F) {
	f.Add(goCode, "    if a {\n        b()", "    if z {\n        c()", uint8(0))
	f.Add(python, "x = 1\nreturn x\n", "", uint8(1))
	f.Add("a “b”  c\r\n\xe9 d", `"b" c`, `"e's" c`, uint8(2))
	f.Add("x\n\ty\r", "\n  y\n", "\n  z\n", uint8(3))
	f.Fuzz(func(t *testing.T, content, old, replacement string, kind uint8) {
		checkStretch(t, content, old, replacement, kind)
	})
}

func TestAnyEditChangesOneStretch(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "c", " ", "  ", "\t", "\n", "\n", "\r\n", `"`, "'", "“", "’", "`", "é"})
	texts := rapid.Map(rapid.SliceOfN(pieces, 0, 12), func(all []string) string { return strings.Join(all, "") })
	slips := strings.NewReplacer("\t", "  ", "“", `"`, "'", "’", " \n", "\n", "b\n", "b \n")
	rapid.Check(t, func(t *rapid.T) {
		actual := texts.Draw(t, "actual")
		content := texts.Draw(t, "head") + actual + texts.Draw(t, "tail")
		checkStretch(t, content, slips.Replace(actual), texts.Draw(t, "new"), rapid.Uint8().Draw(t, "language"))
	})
}

func checkStretch(t require.TestingT, content, old, replacement string, kind uint8) {
	path := []string{"a.go", "a.py", "a.md", "a.sh", "a"}[kind%5]
	NewText(path, content).Nearest(Miss{Old: old})
	after, err := one(path, content, old, replacement)
	if err != nil || strings.ContainsAny(old, "123456789") { // Those may be line numbers.
		return
	}
	bare := func(text string) string {
		return strings.ReplaceAll(language{eitherQuote: true}.keys([]string{text})[0], " ", "")
	}
	if whole := content + old + replacement; whole != strings.ToValidUTF8(whole, "") || strings.Contains(whole, "\uFEFF") {
		return // Bytes may join into other characters.
	}
	before, from, to := bare(content), bare(old), bare(replacement)
	var possible []string
	for i := range len(before) + 1 {
		if strings.HasPrefix(before[i:], from) {
			possible = append(possible, before[:i]+to+before[i+len(from):])
		}
	}
	require.Contains(t, possible, bare(after))
}
