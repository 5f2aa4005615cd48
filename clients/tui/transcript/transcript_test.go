package transcript

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"agentls/clients/tui/styled"
	"agentls/session/state"
)

var look = Look{Theme: styled.Basic(), Width: 40}

func advance(f *Feed, items ...state.Item) (finished, open string) {
	done, live := f.Advance(&state.Snapshot{Items: items})
	return ansi.Strip(strings.Join(done, "\n")), ansi.Strip(strings.Join(live, "\n"))
}

func said(text string, status state.ItemStatus) state.Item {
	return state.Item{ID: "reply", Kind: state.ItemAssistant, Text: text, Status: status}
}

func TestAnOpenCommandHoldsUpNothingButAReplyStaysWhole(t *testing.T) {
	f := NewFeed(look)
	command := state.Item{ID: "own", Kind: state.ItemTool, Status: state.ItemRunning, Tool: &state.Tool{Label: "Run", Title: "make"}}
	finished, open := advance(f, command, said("one\n\ntwo\n", state.ItemRunning))
	assert.Equal(t, "\n  one", finished)
	assert.Equal(t, "\n  two\n\n○ Run make", open)

	command.Status, command.Text = state.ItemDone, "10%\r\x1b[1m100%\x1b[m\r\n"
	finished, _ = advance(f, command, said("one\n\ntwo\n", state.ItemRunning))
	assert.Empty(t, finished)
	finished, open = advance(f, command, said("one\n\ntwo\n", state.ItemDone))
	assert.Equal(t, "\n  two\n\n● Run make\n  │ 100%", finished)
	assert.Empty(t, open)
}

func TestOutputWrapsBetweenWords(t *testing.T) {
	rows := look.Output("main.go:3: the value of total is declared and not used\n    "+strings.Repeat("x", 40), 6)
	assert.Equal(t, "  │ main.go:3: the value of total is\n  │ declared and not used\n  │     "+
		strings.Repeat("x", 32)+"\n  │ xxxxxxxx", ansi.Strip(strings.Join(rows, "\n")))
}

func TestAReplyThatStartsAgainSaysSo(t *testing.T) {
	f := NewFeed(look)
	advance(f, said("one\n\ntwo\n", state.ItemRunning))
	finished, _ := advance(f, said("again", state.ItemDone))
	assert.Equal(t, "  (the text above was withdrawn)\n\n  again", finished)
}

func TestPlansAndUnknownKinds(t *testing.T) {
	finished, _ := advance(NewFeed(look), state.Item{ID: "1", Kind: "hologram", Text: "?"}, state.Item{ID: "2", Kind: state.ItemPlan, Plan: []state.PlanStep{
		{Text: "read", Status: state.ItemDone}, {Text: "fix", Status: state.ItemRunning}, {Text: "test", Status: state.ItemPending},
	}})
	assert.Equal(t, "\n● Plan\n  ✓ read\n  ▸ fix\n  ○ test", finished)
}

func TestANoticeIsDrawnFromItsFieldsAlone(t *testing.T) {
	const patch = "@@ -9 +9 @@\n-old\n+new\n"
	draw := func(item state.Item) string {
		item.Kind = state.ItemNotice
		return ansi.Strip(strings.Join(Look{Theme: look.Theme, Width: 40}.item(item), "\n"))
	}
	diff := state.Diff{Path: "a.txt", Patch: patch, Added: 1, Removed: 1, Remark: "uncertain"}
	assert.Equal(t, "· a.txt  +1 -1\n  uncertain\n   9 - old\n   9 + new\n\n· Below",
		draw(state.Item{Text: "unused", Notice: &state.Notice{Diffs: []state.Diff{diff}, Text: "Below"}}))

	rows := []state.TableRow{{Cells: []string{"/a", "the last cell wraps within its own column"}}, {Cells: []string{"/long", "b"}}}
	assert.Equal(t, "· /a     the last cell wraps within its\n         own column\n  /long  b", draw(state.Item{Notice: &state.Notice{Rows: rows}}))
	rows[1].Cells[0] = strings.Repeat("x", 30)
	assert.Contains(t, draw(state.Item{Notice: &state.Notice{Rows: rows}}), "· /a\n    the last cell")

	stored := "a.txt +1 -1\n" + strings.TrimSpace(patch)
	assert.Equal(t, "· "+strings.ReplaceAll(stored, "\n", "\n  "), draw(state.Item{Text: stored}), "an earlier version's is plain")
}

func TestADiffIsNumberedAndMarksTheChange(t *testing.T) {
	diff := state.Diff{Path: "a.txt", Patch: "@@ -9,2 +9,2 @@\n same\n-a - b\n+a + b\n@@ -20 +20,0 @@\n--- gone\n\\ No newline at end of file\n"}
	approval := state.Approval{Title: "Edit a.txt", Path: "a.txt", Diffs: []state.Diff{diff}}
	rows := look.Subject(approval).Rows(Ticks{}, 0, 99)
	assert.Equal(t, "  9   same\n 10 - a - b\n 10 + a + b\n  ⋮\n 20 - -- gone\n    \\ No newline at end of file", ansi.Strip(strings.Join(rows, "\n")))

	dark := styled.Dark(false)
	assert.Contains(t, Look{Theme: dark, Width: 40}.Subject(approval).Rows(Ticks{}, 2, 1)[0], dark.Added.With(dark.AddedPart).Paint("+"))
}

func TestFoldingMarksACutLineAndKeepsAnswers(t *testing.T) {
	drawn := func(kind state.ToolKind, text string) string {
		finished, _ := advance(NewFeed(look), state.Item{ID: "1", TurnID: "t", Kind: state.ItemTool, Status: state.ItemDone, Text: text, Tool: &state.Tool{Kind: kind}})
		return finished
	}
	assert.Contains(t, drawn(state.ToolCommand, strings.Repeat("x", 5000)), "│ …xxx")
	assert.Contains(t, drawn(state.ToolQuestion, "First?\nyes"+strings.Repeat("\n\nNext?\nno", 3)), "│ First?")
}
