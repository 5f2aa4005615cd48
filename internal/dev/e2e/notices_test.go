package e2e_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestNoticesShowDiffsWithoutTheirSecrets(t *testing.T) {
	const key = "k3y-9f8e7d6c5b4a3210"
	change := shell("sed -i s/old/new/ app.conf")
	w := newWorld(t, change, say("done"), change, say("done"))
	w.Setenv("AGENTLS_MODE", "auto")
	w.Setenv("STRIPE_KEY", key)
	w.Write("app.conf", key+"\nold\n")
	git := exec.Command("sh", "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm first")
	git.Dir, git.Env = w.Dir, w.Env
	testbed.Need(t, "git")
	require.NoError(t, git.Run())
	shows := func(item state.Item, lines string) {
		t.Helper()
		require.NotNil(t, item.Notice, item.Text)
		require.Len(t, item.Notice.Diffs, 1)
		assert.Equal(t, "app.conf", item.Notice.Diffs[0].Path)
		assert.Equal(t, "@@ -1,2 +1,2 @@\n [secret: STRIPE_KEY]\n"+lines, item.Notice.Diffs[0].Patch)
		assert.Contains(t, item.Text+"\n", "\n [secret: STRIPE_KEY]\n"+lines)
	}

	s := w.session()
	s.Turn("change it")
	shows(last(s.Turn("/changes")), "-old\n+new\n")

	undo := s.Send("/undo")
	asked := s.AwaitApproval()
	shows(last(s.State()), "-new\n+old\n")
	s.Respond(asked, state.Answer{OptionID: state.OptionAllow})
	s.AwaitIdle(undo)

	start := api.SendParams{SessionID: s.ID, Text: "/worktree new", Force: true} // The undone prompt is the draft.
	s = s.Editor.Attach(testbed.Call(s.Editor, api.ChatSend, start).SwitchTo)
	s.Turn("change it")
	shows(last(s.Turn("/worktree diff")), "-old\n+new\n")
}

func TestNoListOfChangesShowsASecretOrFloodsTheScreen(t *testing.T) {
	const key = "k3y-9f8e7d6c5b4a3210"
	w := newWorld(t, shell("sed -i 1d app.conf; echo end >> app.conf; seq 30000 > big.txt"), say("done"))
	w.Setenv("AGENTLS_MODE", "auto")
	w.Setenv("STRIPE_KEY", key)
	w.Write("app.conf", key+strings.Repeat("\nsame", 20)+"\n")
	s := w.session()
	s.Turn("change it")

	choices := testbed.Call(s.Editor, api.ChatComplete, api.CompleteParams{SessionID: s.ID, Text: "/revert app"}).Choices
	require.Len(t, choices, 3)
	assert.Equal(t, "uncertain · -[secret: STRIPE_KEY]", choices[1].Detail)

	changes := last(s.Turn("/changes"))
	assert.Contains(t, changes.Text, "+end\n")
	assert.Regexp(t, `big.txt \+30000 -0 \(uncertain.*; too long to show here\)`, changes.Text)
	assert.Less(t, len(changes.Text), 1000)
}
