package position

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachLineOfALargeTextIsFound(t *testing.T) {
	var text strings.Builder
	var starts []int
	for i := range 6000 {
		starts = append(starts, text.Len())
		text.WriteString(strings.Repeat("x", 1+i%5) + []string{"\r\n", "\n", "\r\n", "\r"}[i%4])
	}
	for pad := range 4 { // So that a block ends inside a CRLF.
		padded := strings.Repeat("x", pad) + text.String()
		for line := 1; line < len(starts); line += 7 {
			require.Equal(t, pad+starts[line], UTF16.Offset(padded, Position{Line: uint32(line)}), line)
		}
		require.Equal(t, len(padded), UTF16.Offset(padded, Position{Line: 1 << 31}))
	}
}
