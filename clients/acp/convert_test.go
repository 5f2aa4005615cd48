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

func TestTheEditorIsToldOfTheSandbox(t *testing.T) {
	m := newMirror(state.Session{})
	view := state.Snapshot{
		Session: state.Session{Status: state.SessionRunning, Ports: []state.Port{{Inside: 5173, Local: 5173}}},
		Items:   []state.Item{{ID: "a", Kind: state.ItemTool, Tool: &state.Tool{Name: "shell", Title: "git push", Outside: true}}},
	}
	sent, err := json.Marshal(m.updates(view, nil))
	require.NoError(t, err)
	assert.Contains(t, string(sent), "Outside the sandbox: shell git push")
	assert.Contains(t, string(sent), "http://localhost:5173")
	assert.Empty(t, m.updates(view, nil))
}

func TestAnItemThatIsRemovedDoesNotRunOnInTheEditor(t *testing.T) {
	m := newMirror(state.Session{})
	wait := state.Item{ID: "a", Kind: state.ItemTool, Status: state.ItemRunning, Tool: &state.Tool{Kind: state.ToolWait}}
	m.updates(state.Snapshot{Items: []state.Item{wait}}, nil)
	sent, err := json.Marshal(m.updates(state.Snapshot{}, nil))
	require.NoError(t, err)
	assert.Contains(t, string(sent), `"status":"completed"`)
	assert.Empty(t, m.updates(state.Snapshot{}, nil))
}

func TestAnAnswerThatLastsIsNotOfferedAsOnce(t *testing.T) {
	for _, id := range []string{state.OptionAllowSession, state.OptionAllowEdits, state.OptionAllowAlways} {
		assert.EqualValues(t, "allow_always", permissionOptions(state.Approval{Answers: []state.AnswerRow{{Kind: state.RowOption, OptionID: id}}})[0].Kind)
	}
}
