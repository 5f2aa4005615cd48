package changes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/state"
)

func TestLinesAreFoundAgainOnlyWhereThereIsNoDoubt(t *testing.T) {
	seen := target{path: "a", first: 2, last: 3, quote: []string{"b", "c"}}
	for now, want := range map[string]int{
		"a\nb\nc\n":              2,
		"a\r\nb\r\nc":            2,
		"a\nb\nc\nb\nc\n":        2,
		"new\nnew\na\nb\nc\n":    4,
		"b\nc\nnew\nnew\nb\nc\n": 0,
		"a\nb\nother\n":          0,
		"":                       0,
	} {
		assert.Equal(t, want, seen.locate([]state.FileChange{{Diff: state.Diff{Path: "a"}, After: now}}), "%q", now)
	}
	assert.Zero(t, seen.locate(nil))
}
