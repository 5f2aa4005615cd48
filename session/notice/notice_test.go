package notice

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/bound"
	"agentls/session/state"
)

func TestATablesTextSaysTheSame(t *testing.T) {
	item := Table([]string{"1", "running", "a\tb\nc"}, []string{"20", "exit 1", "d"})
	assert.Equal(t, "1   running  a b c\n20  exit 1   d", item.Text)
	assert.Equal(t, []string{"1", "running", "a b c"}, item.Notice.Rows[0].Cells)
}

func TestDiffsAreMaskedInTextAndFields(t *testing.T) {
	diffs := []state.Diff{{Path: "a", Patch: "@@ -0,0 +1 @@\n+hunter2\n", Added: 1, Remark: "uncertain"}}
	item := Diffs(diffs, "Below", strings.NewReplacer("hunter2", "[secret]").Replace)
	assert.Equal(t, "a +1 -0 (uncertain)\n@@ -0,0 +1 @@\n+[secret]\n\nBelow", item.Text)
	assert.Equal(t, "@@ -0,0 +1 @@\n+[secret]\n", item.Notice.Diffs[0].Patch)
	assert.Contains(t, diffs[0].Patch, "hunter2", "the argument is left alone")
	assert.Equal(t, Text("Below"), Diffs(nil, "Below", nil))
}

func TestHugeNoticesAreCut(t *testing.T) {
	diff := state.Diff{Path: "a", Patch: "@@ -0,0 +1,2000 @@\n" + strings.Repeat("+line\n", 2000)}
	item := Diffs(slices.Repeat([]state.Diff{diff}, 2*bound.Entries), "", strings.Clone)
	assert.Less(t, bound.ItemSize(item), 4*bound.Patches)
	assert.Equal(t, "(1001 more files)", item.Notice.Diffs[bound.Entries-1].Path)

	item = Table(slices.Repeat([][]string{{"a", strings.Repeat("x", 5000)}}, 2*bound.Entries)...)
	assert.Less(t, bound.ItemSize(state.Item{Notice: item.Notice}), 2*bound.Output)
}
