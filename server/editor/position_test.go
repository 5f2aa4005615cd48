package editor

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"
	"pgregory.net/rapid"

	"agentls/session/workspace"
)

func TestOffset(t *testing.T) {
	const text = "a😀é\r\nb\rc"
	for at, want := range map[protocol.Position][2]int{
		{Character: 3}: {1, 5}, {Character: 5}: {5, 7}, {Character: 99}: {7, 7}, {Line: 1, Character: 1}: {10, 10}, {Line: 2}: {11, 11}, {Line: 9}: {12, 12},
	} {
		assert.Equal(t, want, [2]int{utf8Units.offset(text, at), utf16Units.offset(text, at)}, at)
	}
}

func TestTextEditsMakeTheChange(t *testing.T) {
	texts := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "😀", "😁", "\n", "\r\n"})),
		func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		enc, before, after := rapid.SampledFrom([]encoding{utf8Units, utf16Units}).Draw(t, "encoding"), texts.Draw(t, "before"), texts.Draw(t, "after")
		changes, err := workspace.Rebase(before, after, before)
		require.NoError(t, err)
		text := before
		for _, edit := range slices.Backward(enc.textEdits(before, changes)) {
			start, end := enc.span(before, edit.Range)
			text = text[:start] + edit.NewText + text[end:]
		}
		assert.Equal(t, workspace.Plain(after), workspace.Plain(text))
	})
}
