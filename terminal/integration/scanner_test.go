package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const shellOutput = "\x1b]133;A;click_events=1\a\x1b]133;A;aid=7\a$ \x1b[31m\x1b]133;C;aid=7;cmdline_url=ls%20%C5%9C\x1b\\" +
	"\x1b[?1049;1h\x1b[?2$p\x1b]133;D;0;aid=8\a\x1b]0;title\x1b[?25l\x1b]7;file://box/a%20b\a\x1b]133;D;2;aid=7\a"

func TestMarksAreFoundInPiecesOfAnySize(t *testing.T) {
	want := []Mark{
		{Kind: PromptStart}, {Kind: CommandStart, Text: "ls Ŝ"}, {Kind: ModesSet, Text: "1049;1"}, {Kind: ModesReset, Text: "25"},
		{Kind: Directory, Text: "/a b"}, {Kind: CommandEnd, ExitCode: 2},
	}
	for size := 1; size <= len(shellOutput); size++ {
		assert.Equal(t, want, scanInPieces([]byte(shellOutput), size), "pieces of %d", size)
	}
}
