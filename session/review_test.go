package session_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/config"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

var gap = strings.Repeat("-\n", 9)

// propose asks to change both ends of the file a, and says the note that came with the answer.
func propose(ctx context.Context, turn *session.Turn) error {
	edit := workspace.Edit{Path: turn.Files.Resolve("a"), Before: []byte("one\n" + gap + "two\n"), After: []byte("1\n" + gap + "2\n")}
	request := session.Request{Actions: turn.FileActions(policy.Edit, "a"), Edits: []workspace.Edit{edit}, Revisable: true}
	consent, err := turn.StartTool(state.Tool{}).Authorize(ctx, request)
	if err == nil {
		_, err = turn.Edits.Apply(ctx, consent.Edits[0])
	}
	if err != nil && !errors.Is(err, policy.ErrDenied) {
		return err
	}
	return say(turn, "told: "+consent.Note)
}

func proposed(t *testing.T) (*bench, string) {
	w := newWorld(t, propose)
	require.NoError(t, os.WriteFile(filepath.Join(w.cwd, "a"), []byte("one\n"+gap+"two\n"), 0o600))
	b := w.bench(t, w.create())
	b.submit("go")
	return b, b.awaitApproval().ID
}

func TestAReviewCountsWhateverAnswers(t *testing.T) {
	for name, answer := range map[string]func(other *window, id string) error{
		"a button": func(other *window, id string) error {
			return other.Respond(id, state.Answer{OptionID: state.OptionAllow})
		},
		"all edits": func(other *window, id string) error {
			return other.Respond(id, state.Answer{OptionID: state.OptionAllowEdits})
		},
		"a mode": func(other *window, _ string) error {
			return other.Configure(other.client, config.Chosen{Mode: state.ModeAuto})
		},
	} {
		b, id := proposed(t)
		require.NoError(t, b.Review(b.client, id, state.ReviewChange{Unticked: []int{0}}))
		require.NoError(t, b.Review(b.client, id, state.ReviewChange{Note: new("only the end")}))
		assert.ErrorContains(t, b.Review(b.client, id, state.ReviewChange{Unticked: []int{2}, Note: new("lost")}), "no hunk 2")

		other := b.world.attach(b.ID())
		assert.Equal(t, state.Review{Unticked: []int{0}, Note: "only the end"}, other.view.Approvals[0].Review)
		assert.Equal(t, other.view.Approvals, b.catchUp().Approvals)
		require.NoError(t, answer(other, id))
		assert.Subset(t, transcript(b.awaitIdle()), []string{"notice done: Your note: only the end", "assistant done: told: only the end"}, name)
		assert.Equal(t, "one\n"+gap+"2\n", b.sh("cat a"), name)
		assert.Empty(t, b.view.Draft.Text)
	}
}

func TestAnAnswersOwnTicksCount(t *testing.T) {
	b, id := proposed(t)
	require.NoError(t, b.Review(b.client, id, state.ReviewChange{Unticked: []int{0}}))
	assert.ErrorContains(t, b.Respond(id, state.Answer{OptionID: state.OptionAllow, Unticked: []int{2}}), "no hunk 2")
	require.NoError(t, b.Respond(id, state.Answer{OptionID: state.OptionAllow, Unticked: []int{1}}))
	b.awaitIdle()
	assert.Equal(t, "1\n"+gap+"two\n", b.sh("cat a"))
}

func TestAmendedTextHasHunksOfItsOwn(t *testing.T) {
	b, id := proposed(t)
	require.NoError(t, b.Review(b.client, id, state.ReviewChange{Content: new("uno\n" + gap + "dos\n")}))
	require.NoError(t, b.Review(b.client, id, state.ReviewChange{Unticked: []int{1}}))
	assert.Contains(t, b.catchUp().Approvals[0].Review.Amended.Patch, "+dos")
	preview, err := b.Preview(id)
	require.NoError(t, err)
	files := preview.Files()
	require.NoError(t, b.Respond(id, state.Answer{OptionID: state.OptionAllow}))
	b.awaitIdle()
	assert.Equal(t, "uno\n"+gap+"two\n", files[0].After)
	assert.Equal(t, files[0].After, b.sh("cat a"))
}

func TestAnUncutDiffHasAllThatTheCardLacks(t *testing.T) {
	b, id := proposed(t)
	long := strings.Repeat("x", 300<<10)
	require.NoError(t, b.Review(b.client, id, state.ReviewChange{Content: new(long + "\n" + gap + "dos\n")}))
	require.NoError(t, b.Review(b.client, id, state.ReviewChange{Unticked: []int{1}}))
	assert.True(t, b.catchUp().Approvals[0].Review.Amended.Cut)
	preview, err := b.Preview(id)
	require.NoError(t, err)

	diff, err := preview.Uncut("a")
	require.NoError(t, err)
	assert.False(t, diff.Cut)
	assert.True(t, strings.Contains(diff.Patch, "\n+"+long+"\n") && strings.HasSuffix(diff.Patch, "\n+dos\n"))
	_, err = preview.Uncut("b")
	assert.ErrorContains(t, err, `does not change "b"`)
}

func TestNeitherACancelNorACrashLosesAReviewsText(t *testing.T) {
	b, id := proposed(t)
	require.NoError(t, b.Review(b.client, id, state.ReviewChange{Note: new("a note")}))
	assert.Equal(t, []string{"a note"}, b.Cancel().Prompts)
	assert.Empty(t, b.awaitIdle().Draft.Text, "the client that cancelled has it")

	b.submit("again")
	id = b.awaitApproval().ID
	require.NoError(t, b.Review(b.client, id, state.ReviewChange{Content: new("first try\n")}))
	require.NoError(t, b.Review(b.client, id, state.ReviewChange{Content: new("my version\n"), Note: new("a note")}))
	b.submit("queued") // This takes all to the disk.
	b.world.store.full.Store(true)
	b.world.Close()

	after := openWorld(t, b.world.dir, b.world.cwd, echo)
	b = after.bench(t, after.attach(b.ID()))
	assert.Equal(t, "a note\n\nqueued", b.view.Draft.Text)
	rows := b.recoverable(t, "")
	require.Len(t, rows, 1)
	b.turn("/recover " + rows[0].Text)
	assert.Equal(t, "my version\n", b.sh("cat a"))
}
