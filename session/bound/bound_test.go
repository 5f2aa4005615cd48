package bound

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentls/session/state"
)

func encodedSize(t require.TestingT, value any) int {
	encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	require.NoError(t, err)
	return len(encoded)
}

func TestSizesAreNeverTooLow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(rapid.String().Draw(t, "text")+string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")), 100)
		assert.GreaterOrEqual(t, TextSize(text), encodedSize(t, text)-len(`""`))
		item := state.Item{
			Text: text, Attachments: []state.Attachment{{Path: text, Text: text, Data: text}}, Plan: []state.PlanStep{{Text: text}},
			Notice: &state.Notice{Text: text, Diffs: []state.Diff{{Remark: text}}, Rows: []state.TableRow{{Cells: []string{text, text}}}},
			Tool: &state.Tool{
				Name: text, Title: text, Summary: text, Remark: text,
				Diffs: []state.Diff{{Path: text, Patch: text}}, Locations: []state.Location{{Path: text}},
			},
		}
		assert.GreaterOrEqual(t, ItemSize(item), encodedSize(t, item))
		approval := state.Approval{Heading: text, Path: text, Answers: []state.AnswerRow{{Label: text, Hint: text}}}
		assert.GreaterOrEqual(t, ApprovalSize(approval), encodedSize(t, approval))
	})
}

func TestDiffsShareTheirRoom(t *testing.T) {
	small := state.Diff{Path: "small", Patch: "@@ -1 +1 @@\n-a\n+b\n", Added: 1, Removed: 1}
	large := state.Diff{Path: "large", Patch: "@@ -0,0 +1,20000 @@\n" + strings.Repeat("+some text\n", 20_000), Added: 20_000}
	given := append(slices.Repeat([]state.Diff{large}, 10), small)
	diffs := Diffs(given)
	assert.InDelta(t, Patches, diffsSize(diffs...), Patches/8)
	assert.Equal(t, small, diffs[10])
	assert.True(t, diffs[0].Cut)
	assert.Equal(t, 20_000, diffs[0].Added)
	assert.Contains(t, diffs[0].Patch, "too large to show")
	assert.Equal(t, diffs, Diffs(diffs), "what is within the limits stays as it is")
	assert.Equal(t, large, given[0])

	diffs = Diffs(slices.Repeat([]state.Diff{small}, 1500))
	require.Len(t, diffs, Entries)
	assert.Equal(t, state.Diff{Path: "(501 more files)", Added: 501, Removed: 501, Cut: true}, diffs[Entries-1])
}

func TestAHugePatchOfAnOlderVersionShowsItsChange(t *testing.T) {
	half := strings.Repeat("a=b;", 1<<17)
	patch := "@@ -1 +1 @@\n-" + half + "<1>" + half + "\n+" + half + "<2>" + half + "\n"
	item := Item(state.Item{Tool: &state.Tool{Diffs: []state.Diff{{Patch: patch}}}})
	assert.Less(t, len(item.Tool.Diffs[0].Patch), 500)
	assert.Contains(t, item.Tool.Diffs[0].Patch, "<2>")
	assert.False(t, item.Tool.Diffs[0].Cut)
}

func TestASnapshotFitsAFrameWithItsDraftWhole(t *testing.T) {
	// Each of these takes 24 MiB in JSON.
	text := strings.Repeat("\x01", 4<<20)
	prompt := state.Item{Kind: state.ItemUser, Text: "look", Attachments: []state.Attachment{{Path: "a", Text: text}}}
	given := state.Snapshot{
		Draft:     state.Draft{Text: text},
		Items:     []state.Item{prompt, {Text: text}, {Text: text, Tool: &state.Tool{Title: text}}, {Text: "short"}},
		Approvals: []state.Approval{{Title: text, Command: text}},
	}
	snapshot := Update(state.Update{Changes: []state.Change{{Snapshot: &given}}}).Changes[0].Snapshot
	assert.Less(t, encodedSize(t, snapshot), Frame)
	assert.Len(t, snapshot.Draft.Text, len(text))
	assert.Equal(t, []state.Attachment{{Path: "a"}}, snapshot.Items[0].Attachments)
	assert.Equal(t, "short", snapshot.Items[3].Text)
	assert.Len(t, given.Items[0].Attachments[0].Text, len(text), "the session's own state stays whole")
}
