package diff

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const noLimit = 1 << 30

func texts() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{"a\n", "a\n", "b\n", "c\n", "\n", "é", "a\nb\na\nb\n", "1\n2\n3\n4\n5\n6\n7\n"})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 40), func(parts []string) string { return strings.Join(parts, "") })
}

// fewestEdits is the textbook's quadratic answer.
func fewestEdits(before, after string) int {
	a, b := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	common := make([]int, len(b)+1)
	for _, line := range a {
		above := slices.Clone(common)
		for j := range b {
			common[j+1] = max(common[j], above[j+1])
			if line == b[j] {
				common[j+1] = above[j] + 1
			}
		}
	}
	return len(a) + len(b) - 2*common[len(b)]
}

func TestADiffIsRightAndTheShortest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts().Draw(t, "before"), texts().Draw(t, "after")
		require.Equal(t, after, Apply(before, Lines(before, after)))
		patch := Unified(before, after, noLimit)
		assert.Equal(t, fewestEdits(before, after), patch.Added+patch.Removed)
		assert.Equal(t, after, applyPatch(t, before, patch.Text))
	})
}

func TestASearchThatIsCutShortStillKeepsOnlyWhatIsEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := []byte(texts().Draw(t, "a")), []byte(texts().Draw(t, "b"))
		found := match(a, b, rapid.IntRange(1, 6).Draw(t, "depth"))
		var changes []Change
		for _, g := range found.gaps(len(a), len(b)) {
			changes = append(changes, Change{g.a0, g.a1, string(b[g.b0:g.b1])})
		}
		assert.Equal(t, string(b), Apply(string(a), changes))
	})
}

var header = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@\n`)

// sides reads a patch as a client does, and checks each header against its lines.
func sides(t require.TestingT, patch string, visit func(oldLine, newLine int, old, fresh []string)) {
	for patch != "" {
		numbers := header.FindStringSubmatch(patch)
		require.NotNil(t, numbers, patch)
		body := patch[len(numbers[0]):]
		patch = ""
		if next := strings.Index(body, "\n@@"); next >= 0 {
			body, patch = body[:next+1], body[next+1:]
		}
		var old, fresh []string
		for line := range strings.Lines(strings.ReplaceAll(body, "\n\\ No newline at end of file", "\x00")) {
			text := strings.Replace(line[1:], "\x00\n", "", 1)
			if line[0] != '+' {
				old = append(old, text)
			}
			if line[0] != '-' {
				fresh = append(fresh, text)
			}
		}
		first := func(start, count string, lines []string) int {
			require.Equal(t, strconv.Itoa(len(lines)), map[bool]string{true: "1", false: count}[count == ""])
			n, _ := strconv.Atoi(start)
			return n - min(len(lines), 1)
		}
		visit(first(numbers[1], numbers[2], old), first(numbers[3], numbers[4], fresh), old, fresh)
	}
}

func applyPatch(t require.TestingT, before, patch string) string {
	lines, done := slices.Collect(strings.Lines(before)), 0
	var after []string
	sides(t, patch, func(oldLine, newLine int, old, fresh []string) {
		require.Equal(t, strings.Join(lines[oldLine:oldLine+len(old)], ""), strings.Join(old, ""))
		after = append(after, lines[done:oldLine]...)
		require.Len(t, after, newLine)
		after, done = append(after, fresh...), oldLine+len(old)
	})
	return strings.Join(append(after, lines[done:]...), "")
}

func numbered(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

// scattered returns a text, and the same with every nth line changed.
func scattered(count, nth int, line, changed func(i int) string) (before, after string) {
	return numbered(count, line), numbered(count, func(i int) string {
		if i%nth == 0 {
			return changed(i)
		}
		return line(i)
	})
}

func distinct(i int) string { return fmt.Sprintf("\tvalue%d := compute(total, %d)", i, i) }

// oneOf returns lines in no order, of which there are only so many kinds.
func oneOf(kinds int) func(int) string {
	return func(i int) string { return strconv.Itoa(rand.New(rand.NewPCG(uint64(i), 1)).IntN(kinds)) }
}

func TestScatteredChangesStayApart(t *testing.T) {
	for name, line := range map[string]func(int) string{
		"distinct lines": distinct,
		"code":           func(i int) string { return []string{"if err != nil {", "\treturn err", "}", ""}[i%4] },
		"one line":       func(int) string { return "0" },
		"three lines":    oneOf(3),
	} {
		t.Run(name, func(t *testing.T) {
			before, after := scattered(4000, 20, line, func(i int) string { return line(i) + " renamed" })
			hunks := Hunks(before, after)
			require.Len(t, hunks, 200)
			for n, h := range hunks {
				assert.Equal(t, []int{1, 1, max(1, 20*n-2)}, []int{h.Added, h.Removed, h.NewLine})
			}
		})
	}
}

func TestALargeDiffStaysShortWhenEveryLineIsRepeated(t *testing.T) {
	line := oneOf(50)
	before, after := scattered(100_000, 10, line, func(i int) string { return line(i + 1) })
	patch := Unified(before, after, 0)
	assert.LessOrEqual(t, max(patch.Added, patch.Removed), 10_000)

	block := numbered(9000, func(i int) string { return line(-i) })
	before, after = scattered(100_000, 100, line, func(i int) string { return line(i + 1) })
	patch = Unified(before, block+after, 0)
	assert.LessOrEqual(t, patch.Removed, 1000, "a block longer than the search is deep")
	assert.Equal(t, block+after, Apply(before, Lines(before, block+after)))
}

func TestAChangeBesideRepeatedLinesIsOneChange(t *testing.T) {
	assert.Equal(t, []Change{{0, 2, "p\nq\n"}, {6, 8, "e\n"}}, Lines("x\nx\nk\nd\n", "p\nq\nx\nk\ne\n"))
}

func TestAChangeInAHugeLineIsShownByItsSurroundings(t *testing.T) {
	half := strings.ReplaceAll(numbered(16_000, distinct), "\n", "é")
	before := half + "\n" + half + "<1>" + half + "\n" + half
	patch := Unified(before, strings.Replace(before, "<1>", "<2>", 1), noLimit)
	assert.Regexp(t, `^@@ -1,3 \+1,3 @@\n \tvalue0 .*out …\]\n-\[… \d+ bytes left out …\].*<1>.*\]\n\+\[….*<2>.*\]\n \tvalue0`, patch.Text)
	assert.Less(t, len(patch.Text), 700)
	assert.False(t, patch.Cut, "all that changed is shown")

	inserted := strings.Repeat("inserted ", 100)
	patch = Unified("<1>"+half+"<3>"+half+"<5>\n", "<2>"+half+inserted+half+"\n<6>\n", noLimit)
	for _, part := range []string{"<1>", "<2>", "<3>", inserted, "<5>", "+<6>"} {
		assert.Contains(t, patch.Text, part)
	}
	assert.Less(t, len(patch.Text), 2500)
	assert.NotContains(t, patch.Text, "\uFFFD")

	patch = Shorten("@@ -7 +7 @@\n-"+half+"<1>\n+"+half+"<2>\n", noLimit)
	assert.Regexp(t, `^@@ -7 \+7 @@\n-\[….{50,100}<1>\n\+\[….{50,100}<2>\n$`, patch.Text, "a patch that was stored whole")

	patch = Unified("", half, noLimit)
	assert.True(t, patch.Cut)
	assert.Less(t, len(patch.Text), maxShownLine+200)
}

func TestACutPatchIsWellFormedAndCountsAllLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts().Draw(t, "before"), texts().Draw(t, "after")
		limit := rapid.IntRange(0, 200).Draw(t, "limit")
		whole, patch, hunks := Unified(before, after, noLimit), Unified(before, after, limit), Hunks(before, after)
		assert.Equal(t, Patch{patch.Text, whole.Added, whole.Removed, patch.Text != whole.Text}, patch)
		assert.Equal(t, patch.Cut, strings.HasSuffix(patch.Text, " "+cutNote+"\n"))
		if whole.Text != "" {
			assert.Equal(t, patch, Shorten(whole.Text, limit))
		}
		assert.Less(t, len(patch.Text), limit+150)
		assert.True(t, utf8.ValidString(patch.Text))
		sides(t, patch.Text, func(oldLine, _ int, _, _ []string) {
			assert.Equal(t, hunks[0].OldLine, oldLine+1)
			hunks = hunks[1:]
		})
	})
}

func TestACutPatchShowsWhatIsWrittenToo(t *testing.T) {
	patch := Unified(strings.Repeat("old\n", 1000), strings.Repeat("new\n", 1000), 1000)
	assert.InDelta(t, 100, strings.Count(patch.Text, "+new"), 2)
}
