package integration

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMarksAreFoundInPiecesOfAnySize(t *testing.T) {
	const output = "\x1b]133;A;click_events=1\a\x1b]133;A;aid=7\a$ \x1b[31m\x1b]133;C;aid=7;cmdline_url=ls%20%C5%9C\x1b\\" +
		"\x1b[?1049;1h\x1b[?2$p\x1b]133;D;0;aid=8\a\x1b]0;title\x1b[?25l\x1b]7;file://box/a%20b\a\x1b]133;D;2;aid=7\a"
	want := []Mark{
		{Kind: PromptStart}, {Kind: CommandStart, Text: "ls Ŝ"}, {Kind: ModesSet, Text: "1049;1"}, {Kind: ModesReset, Text: "25"},
		{Kind: Directory, Text: "/a b"}, {Kind: CommandEnd, ExitCode: 2},
	}
	for size := 1; size <= len(output); size++ {
		var scanner Scanner
		var marks []Mark
		for piece := range slices.Chunk([]byte(output), size) {
			for len(piece) > 0 {
				n, mark := scanner.Scan(piece)
				if piece = piece[n:]; mark.Kind != 0 {
					marks = append(marks, mark)
				}
			}
		}
		assert.Equal(t, want, marks, "pieces of %d", size)
	}
}
