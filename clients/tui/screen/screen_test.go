package screen

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTheTerminalHoldsWhatWasDrawn(t *testing.T) {
	const width, height = 6, 5
	row := rapid.SampledFrom([]string{"", "a", "ab", "abcdef", "汉字", "\x1b[1ma\x1b[m"})
	rapid.Check(t, func(t *rapid.T) {
		terminal := vt.NewEmulator(width, height)
		canvas := NewCanvas(terminal, width)
		var printed []string
		for range 8 {
			finished, rows := rapid.SliceOfN(row, 0, 7).Draw(t, "finished"), rapid.SliceOfN(row, 1, height).Draw(t, "rows")
			frame := Frame{Rows: rows, Row: rapid.IntRange(0, len(rows)-1).Draw(t, "row"), Col: rapid.IntRange(0, 2).Draw(t, "col")}
			require.NoError(t, canvas.Draw(finished, frame))
			printed = append(printed, finished...)

			var held []string
			for _, line := range terminal.Scrollback().Lines() {
				held = append(held, line.String())
			}
			require.Equal(t, squeeze(slices.Concat(printed, rows)), squeeze(append(held, terminal.String())))
			require.Equal(t, uv.Pos(frame.Col, len(printed)+frame.Row-len(held)), terminal.CursorPosition())
		}
	})
}

func squeeze(rows []string) string {
	return strings.TrimRight(strings.NewReplacer(" ", "", "\x1b[1m", "", "\x1b[m", "").Replace(strings.Join(rows, "\n")), "\n")
}

func TestATypedKeyIsOneByteAndNoChangeIsNone(t *testing.T) {
	var out bytes.Buffer
	canvas := NewCanvas(&out, 80)
	require.NoError(t, canvas.Draw(nil, Frame{Rows: []string{"top", "> a", "status"}, Row: 1, Col: 3}))
	out.Reset()
	for range 2 {
		require.NoError(t, canvas.Draw(nil, Frame{Rows: []string{"top", "> ab", "status"}, Row: 1, Col: 4}))
	}
	assert.Equal(t, "b", out.String())
}

func TestInputIsTheSameWhereverItIsCut(t *testing.T) {
	const sent = "a汉\x1b[A\x1bb\x1b[13;2u\x1b[200~x\r\x1b[Ay\x1b[201~\x1b]11;rgb:0000/0000/0000\x1b\\\x1bOP\r"
	want := []string{"a", "汉", "up", "alt+b", "shift+enter", "x\r\x1b[Ay", "#000000", "f1", "enter"}
	for cut := range len(sent) {
		var input Input
		var got []string
		for _, event := range append(input.Feed([]byte(sent[:cut])), input.Feed([]byte(sent[cut:]))...) {
			got = append(got, fmt.Sprint(event))
		}
		assert.Equal(t, want, got, "cut at %d", cut)
		assert.False(t, input.Ambiguous())
	}
}

func TestALoneEscapeWaits(t *testing.T) {
	var input Input
	assert.Empty(t, input.Feed([]byte("\x1b")))
	assert.True(t, input.Ambiguous())
	assert.Equal(t, []uv.Event{uv.KeyPressEvent{Code: uv.KeyEscape}}, input.Expire())
}
