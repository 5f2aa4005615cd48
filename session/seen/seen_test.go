package seen

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"agentls/session/workspace"
)

// The model reads ranges and changes lines, and the person inserts lines. A list of the lines that it knows is the oracle.
func TestAFileCountsAsSeenOnlyWhenEachLineIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		made := 0
		fresh := func() string {
			made++
			return fmt.Sprintf("%d%s%[1]d\n", made, strings.Repeat("x", made%5))
		}
		lines, known := []string{fresh(), fresh(), fresh(), fresh()}, map[string]bool{}
		content := func(end int) []byte { return []byte(strings.Join(lines[:end], "")) }
		var records []Record
		line := func(t *rapid.T, from int) int { return rapid.IntRange(from, len(lines)-1).Draw(t, "line") }
		t.Repeat(map[string]func(*rapid.T){
			"read": func(t *rapid.T) {
				first := line(t, 0)
				end := line(t, first) + 1
				records = append(records, Parts("f", content(len(lines)), Span{len(content(first)), len(content(end))}))
				for _, shown := range lines[first:end] {
					known[shown] = true
				}
			},
			"edit": func(t *rapid.T) {
				at, before, replacement := line(t, 0), content(len(lines)), fresh()
				known[replacement] = known[lines[at]]
				lines[at] = replacement
				records = append(records, Edited(workspace.Edit{Path: "f", Before: before, After: content(len(lines))}))
			},
			"save": func(t *rapid.T) {
				lines = slices.Insert(lines, line(t, 0), fresh())
				clear(known)
			},
			"": func(t *rapid.T) {
				unknown := slices.IndexFunc(lines, func(line string) bool { return !known[line] })
				verdict, first := Judge(records, "f", content(len(lines)))
				assert.Equal(t, unknown < 0, verdict == Whole)
				if verdict == Part {
					assert.Equal(t, unknown+1, first)
				}
			},
		})
	})
}

func TestVerdicts(t *testing.T) {
	records := []Record{Written("a", []byte("one\ntwo\n")), Parts("b", []byte("abcdef"), Span{0, 2}, Span{4, 6})}
	for want, files := range map[Verdict][][2]string{
		Whole:    {{"a", "one\ntwo\n"}, {"a", "\uFEFFone\r\ntwo"}, {"c", ""}},
		Outdated: {{"a", "one\n2\n"}},
		Part:     {{"b", "abcdef"}},
		Nothing:  {{"c", "one\ntwo\n"}},
	} {
		for _, file := range files {
			verdict, _ := Judge(records, file[0], []byte(file[1]))
			assert.Equal(t, want, verdict, file)
		}
	}
}
