package integration

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzMarksDoNotDependOnPieces(f *testing.F) {
	f.Add([]byte(shellOutput), uint8(3))
	f.Fuzz(func(t *testing.T, output []byte, size uint8) {
		require.Equal(t, scanInPieces(output, len(output)+1), scanInPieces(output, int(size)+1))
	})
}

func scanInPieces(output []byte, size int) (marks []Mark) {
	var scanner Scanner
	for piece := range slices.Chunk(output, size) {
		for len(piece) > 0 {
			n, mark := scanner.Scan(piece)
			if piece = piece[n:]; mark.Kind != 0 {
				marks = append(marks, mark)
			}
		}
	}
	return marks
}
