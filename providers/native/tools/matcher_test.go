package tools

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTheShortCutMissesNoMatch(t *testing.T) {
	joined := func(pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5), func(parts []string) string { return strings.Join(parts, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		pattern := joined("a", "B", "ab", "σ", "k", "s", "(ab)+", "(Ba)?", "b*", "|", ".", "^", "$", "(?i:ab)", "[ab]", `\x{FFFD}`).Draw(t, "pattern")
		line := joined("a", "A", "b", "B", "ab", "Σ", "ς", "\u212a", "ſ", "\xe9").Draw(t, "line")
		m, err := newMatcher(pattern, false, rapid.Bool().Draw(t, "ignore case"))
		require.NoError(t, err)
		require.Equal(t, m.re.MatchString(line), m.mayMatch([]byte(line)) && slices.Equal(m.lines([]string{line}, 1), []int{0}))
	})
}
