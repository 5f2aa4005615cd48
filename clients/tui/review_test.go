//go:build unix

package tui_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// threeHunks returns a bed whose model changes lines 2, 20 and 38 of a.txt, with the file's text.
func threeHunks(t *testing.T) (*testbed.Bed, *scripted.Server, string) {
	before := numbered("line %d\n", 40)
	after := strings.NewReplacer("line 2\n", "first\n", "line 20\n", "second\n", "line 38\n", "third\n").Replace(before)
	bed, model := newBed(t,
		scripted.Use("read", scripted.Args{"path": "a.txt"}),
		scripted.Use("write", scripted.Args{"path": "a.txt", "content": after}),
		scripted.Say("Done."))
	bed.Write("a.txt", before)
	return bed, model, before
}

// observe attaches another client to the newest session.
func observe(bed *testbed.Bed) *testbed.Session {
	editor := bed.Editor()
	return editor.Attach(testbed.Call(editor, api.SessionList, api.ListParams{}).Sessions[0].ID)
}

func review(other *testbed.Session, change state.ReviewChange) {
	params := api.ReviewParams{SessionID: other.ID, ApprovalID: other.AwaitApproval().ID, ReviewChange: change}
	testbed.Call(other.Editor, api.ApprovalReview, params)
}

func TestHunksArePickedAndTheNoteGoesWithAllow(t *testing.T) {
	bed, model, before := threeHunks(t)
	w := chat(t, bed, "go")
	w.await("[x] hunk 1 of 3", "Pick hunks")
	w.press(tab, tab, enter, down, " ", down)
	w.await("▸ [x] hunk 3 of 3", "+ third", "2 of 3 hunks ticked")
	w.press(enter)
	w.await("▸ Allow (2 of 3 hunks)")
	w.press(up, "not the second", down, enter)
	w.awaitIdle("Done.")
	w.await("Your note: not the second")
	assert.Equal(t, strings.NewReplacer("line 2\n", "first\n", "line 38\n", "third\n").Replace(before), bed.Read("a.txt"))
	assert.Contains(t, lastSent(model).Text, "not the second")
}

func TestTypingEndsThePickingAndAnswersNothing(t *testing.T) {
	bed, _, before := threeHunks(t)
	w := chat(t, bed, "go")
	w.await("Pick hunks")
	w.press(tab, tab, enter, "a b c", enter)
	w.await("↳ queued a b c", "[x] hunk 1 of 3")

	w.press(tab, tab, enter, " ", down, " ", down, " ", enter, enter)
	w.await("Nothing is left of this edit", "▸ Allow (0 of 3 hunks)")
	assert.Equal(t, before, bed.Read("a.txt"))
}

func TestTheHunkThatIsPickedStaysInViewOfATallDiff(t *testing.T) {
	bed, _, _ := threeHunks(t)
	w := open(t, bed.Command("go"), 60, 18)
	w.await("Pick hunks", "more lines")
	w.press(tab, tab, enter, up)
	w.await("▸ [x] hunk 3 of 3", "+ third")
	w.press(up, " ")
	w.await("▸ [ ] hunk 2 of 3  left out", "+ second")
}

func TestAReviewOutlastsTheClientAndCountsForAnother(t *testing.T) {
	bed, model, before := threeHunks(t)
	w := chat(t, bed, "go")
	w.await("Pick hunks")
	w.press(tab, tab, enter, " ", enter, up, "only the", ctrlQ)
	assert.Zero(t, w.exitCode())

	w = chat(t, bed, "-c")
	w.await("[ ] hunk 1 of 3", "✎ only the")
	w.press(tab, up, " rest")
	w.until("the cursor in the note", func() bool { row, col := w.caret(); return row == "▌   ✎ only the rest" && col == 19 })
	other := observe(bed)
	asked := other.Await("the note", func(s state.Snapshot) bool { return s.Approvals[0].Review.Note == "only the rest" })
	other.Respond(asked.Approvals[0], state.Answer{OptionID: state.OptionAllow})
	w.awaitIdle("Done.")
	assert.Equal(t, strings.NewReplacer("line 20\n", "second\n", "line 38\n", "third\n").Replace(before), bed.Read("a.txt"))
	assert.Contains(t, lastSent(model).Text, "only the rest")
}

func TestAReviewFromElsewhereIsShownAndApplied(t *testing.T) {
	bed, _, before := threeHunks(t)
	w := chat(t, bed, "go")
	w.await("Pick hunks")
	amended := strings.Replace(before, "line 9\n", "my own\n", 1)
	review(observe(bed), state.ReviewChange{Content: &amended, Note: new("see line 9")})
	w.await("As you amended it", "+ my own", "✎ see line 9")
	assert.NotContains(t, w.screen(), "+ first")
	w.press(tab, enter)
	w.awaitIdle("Done.")
	assert.Equal(t, amended, bed.Read("a.txt"))
}

func TestANoteGoesWithTheDenyKey(t *testing.T) {
	bed, model := newBed(t, shell("touch made"), scripted.Say("Understood."))
	w := chat(t, bed, "go")
	w.await("$ touch made")
	w.press("a draft", tab, up, "use ", paste("make"), altN)
	w.await("Your note: use make", "Understood.")
	w.awaitComposer("a draft")
	assert.Contains(t, lastSent(model).Text, "use make")
}

func TestTheComposersTextCanBeTheNote(t *testing.T) {
	bed, model := newBed(t, shell("touch made"), scripted.Say("Understood."))
	w := chat(t, bed, "go")
	w.await("$ touch made")
	w.press("use make", tab, up)
	w.await("enter takes the text below")
	w.press(enter)
	w.awaitIdle("Understood.")
	assert.Contains(t, lastSent(model).Text, "use make")
}

func TestANoteOnAPlanGoesWithYes(t *testing.T) {
	bed, model := newBed(t, scripted.Use("propose_plan", scripted.Args{"plan": "Do it."}), scripted.Say("Starting."))
	w := chat(t, bed, "--mode", "plan", "go")
	w.await("Carry out this plan?", "No, keep planning") // The call has that title too, and comes first.
	w.press(tab, up, up, "tests first", down, down, enter)
	w.awaitIdle("Starting.")
	w.await("tests first", "ask mode")
	assert.Contains(t, string(model.Requests()[1].Body), "tests first")
}

func TestStoppingTheTurnHandsTheNoteBack(t *testing.T) {
	bed, _ := newBed(t, shell("touch made"))
	w := chat(t, bed, "go")
	w.await("$ touch made")
	w.press(tab, up, "half a note", esc, esc)
	w.awaitGone("Waiting for you")
	w.awaitComposer("half a note")
}
