package history

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

func texts(messages []Message) (all []string) {
	for _, message := range messages {
		all = append(all, message.Text+message.CallID)
	}
	return all
}

// reopened returns the log as the next process would find it, with the head elsewhere.
func reopened(t *testing.T, stored []Message, head int64) *Log {
	log := At(head)
	require.NoError(t, log.Open("next", func() ([]Message, error) { return stored, nil }))
	return &log
}

func TestEachInterruptedCallGetsOneResult(t *testing.T) {
	var log Log
	log.Add("t", Message{Role: RoleAssistant, Calls: []Call{{ID: "a"}, {ID: "b"}}})
	log.Add("t", Message{Role: RoleTool, CallID: "a"})

	next := reopened(t, log.Unsaved(), log.Head())
	require.NoError(t, next.Open("later", nil), "an open log loads nothing")
	require.Len(t, next.Unsaved(), 1)
	result := next.Unsaved()[0]
	assert.Equal(t, "b", result.CallID)
	assert.True(t, result.Failed)
}

func TestABranchThatIsLeftStaysWhole(t *testing.T) {
	var log Log
	for _, text := range []string{"one", "two", "three"} {
		log.Add("t", Message{Role: RoleUser, Text: text})
	}
	log.Replace("t", []Message{log.Messages()[0], {Role: RoleUser, Text: "summary"}})
	assert.Equal(t, []string{"one", "summary"}, texts(log.Messages()))
	assert.EqualValues(t, 3, log.Messages()[1].Replaces)

	log.MoveHead(2)
	require.NoError(t, log.Open("t", func() ([]Message, error) { return nil, nil }))
	log.Add("t", Message{Role: RoleUser, Text: "other"})
	assert.Equal(t, []string{"one", "two", "other"}, texts(log.Messages()), "unsaved messages count too")
	assert.Equal(t, []string{"one", "two", "three"}, texts(reopened(t, log.Unsaved(), 3).Messages()))
}

func TestAReplysPointLiesAfterItsCalls(t *testing.T) {
	var log Log
	log.Add("t", Message{Role: RoleUser, ItemID: "prompt"})
	log.Add("t", Message{Role: RoleAssistant, ItemID: "reply"})
	log.Add("t", Message{Role: RoleTool})
	log.Add("t", Message{Role: RoleAssistant, ItemID: "end"})
	past := Past{Messages: log.Unsaved(), Items: []state.Item{
		{ID: "prompt", Kind: state.ItemUser}, {ID: "reply"}, {ID: "call", Kind: state.ItemTool}, {ID: "end"},
	}}

	at, err := past.Find("reply")
	require.NoError(t, err)
	assert.Equal(t, Point{Item: past.Items[1], Head: 3, Later: past.Items[3:]}, at)
	at, err = past.Find("prompt")
	require.NoError(t, err)
	assert.Equal(t, Point{Item: past.Items[0], Later: past.Items}, at)
	_, err = past.Find("call")
	assert.ErrorContains(t, err, "never saw")
}
