package acp

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

func TestOutputIsFencedAndEscapesAreSymbols(t *testing.T) {
	const hostile = "```\n<img src=x>\x1b[2J"
	for kind, fenced := range map[state.ItemKind]bool{state.ItemTool: true, state.ItemNotice: true, state.ItemAssistant: false} {
		item := state.Item{ID: "a", Kind: kind, Text: hostile, Tool: &state.Tool{Title: hostile}}
		sent, err := json.Marshal(itemUpdates("/", state.Item{}, item))
		require.NoError(t, err)
		assert.Contains(t, string(sent), "␛[2J")
		assert.NotContains(t, string(sent), `\u001b`)
		if fenced {
			assert.Contains(t, string(sent), "[2J\\n````")
		}
	}
}
