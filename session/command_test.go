package session_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/state"
)

func countHistory(_ context.Context, turn *session.Turn) error {
	return say(turn, fmt.Sprint(len(turn.History())))
}

func TestOnlyACommandIsACommand(t *testing.T) {
	v := newWorld(t, echo).create()
	assert.Equal(t, "/usr/bin/go is old", v.turn("/usr/bin/go is old"))
	assert.Equal(t, " /help", v.turn(" /help"))
	assert.Contains(t, v.turn("/HELP"), "/permissions")

	v.write("/hlep")
	_, err := v.trySubmit(session.Prompt{Text: "/hlep"})
	assert.Equal(t, problem.UnknownCommand, reason(err))
	assert.Equal(t, "/hlep", v.catchUp().Draft.Text)
}

func TestClearAndForkShapeTheHistory(t *testing.T) {
	w := newWorld(t, countHistory)
	v := w.create()
	v.turn("one")
	v.submit("/clear")
	assert.Equal(t, "1", v.turn("two"))

	fork := w.attach(v.submit("/fork").SwitchTo)
	assert.Equal(t, "one (fork)", fork.view.Session.Title)
	assert.Equal(t, transcript(v.view), transcript(fork.view))
	assert.Equal(t, "3", fork.turn("three"))
	assert.Equal(t, "3", v.turn("three"))
}

func TestPickersAreCompletions(t *testing.T) {
	w := newWorld(t, echo)
	wanted := w.create()
	wanted.turn("first title")
	wanted.turn("deep in the Übertext")
	w.create().turn("something else")
	v := w.create()

	pick := v.submit("/sessions").Pick
	assert.Len(t, v.Complete(t.Context(), v.client, pick).Choices, 2)
	found := v.Complete(t.Context(), v.client, pick+"TITLE über")
	assert.Equal(t, len(pick), found.Start)
	require.Len(t, found.Choices, 1)
	assert.Equal(t, wanted.ID(), v.submit(pick+found.Choices[0].Text).SwitchTo)
	assert.Empty(t, v.Complete(t.Context(), v.client, pick+`" OR NEAR( * -`).Choices)
}

func TestExportKeepsTextAsText(t *testing.T) {
	w := newWorld(t, countHistory)
	v := w.create()
	v.turn("<b> ``` fence")
	v.submit("/export out.md")
	exported, err := os.ReadFile(filepath.Join(w.cwd, "out.md"))
	require.NoError(t, err)
	assert.Equal(t, "# \\<b\\> \\`\\`\\` fence\n\n## You\n\n````text\n<b> ``` fence\n````\n\n## Agent\n\n1\n", string(exported))

	_, err = v.trySubmit(session.Prompt{Text: "/export out.md"})
	assert.ErrorIs(t, err, os.ErrExist)

	w = newWorld(t, echo)
	v = w.create()
	v.turn("<img src=x>\x1b[2J")
	v.submit("/export out.md")
	exported, err = os.ReadFile(filepath.Join(w.cwd, "out.md"))
	require.NoError(t, err)
	assert.Contains(t, string(exported), "## Agent\n\n```markdown\n<img src=x>␛[2J\n```\n")
	assert.NotContains(t, string(exported), "\x1b")
}

func TestStopHandsTheQueueBack(t *testing.T) {
	v := newWorld(t, askToRun).create()
	v.submit("make")
	v.submit("later")
	v.submit("/stop")
	assert.Equal(t, "later", v.awaitIdle().Draft.Text)
}

func TestDeleteEndsTheTurn(t *testing.T) {
	w := newWorld(t, askToRun)
	v := w.create()
	v.submit("make")
	v.awaitApproval()
	require.NoError(t, v.Delete(v.client))

	assert.Empty(t, v.catchUp().Approvals)
	assert.Equal(t, problem.SessionNotFound, v.view.Session.Warnings[0].Reason)
	_, err := w.Acquire(v.ID())
	assert.Equal(t, problem.SessionNotFound, reason(err))
}

func TestAResentCommandLeadsToTheSessionThatItMade(t *testing.T) {
	v := newWorld(t, echo).create()
	for _, command := range []string{"/new", "/fork", "/usage"} {
		first, err := v.trySubmit(session.Prompt{Text: command, MessageID: command})
		require.NoError(t, err)
		again, err := v.trySubmit(session.Prompt{Text: command, MessageID: command})
		require.NoError(t, err)
		assert.Equal(t, first, again, command)
		assert.NotEqual(t, state.Sent{}, again)
	}
}

func TestACommandsNoticeIsOnDiskOnceItIsAcknowledged(t *testing.T) {
	w := newWorld(t, echo)
	v := w.create()
	sent := v.submit("/usage")
	items, _, err := w.store.Items(v.ID(), "", 1)
	require.NoError(t, err)
	require.Len(t, items, 1)
	assert.Equal(t, sent.ItemID, items[0].ID)
}
