package acp

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func TestARealAgentReviewsWithoutEditingAndAnswersOnTheSide(t *testing.T) {
	eachReal(t, []string{"claude", "codex"}, func(t *testing.T, r *rig, agent realAgent) {
		testbed.NeedSandbox(t)
		require.NoError(t, exec.Command("git", "init", "-q", r.cwd).Run())
		r.write(r.path("a.txt"), "one\ntwo\n")
		working := scripted.NewGate()
		var steps atomic.Int32
		model := agent.serve(r, func(request scripted.Request) scripted.Reply {
			switch body := string(request.Body); {
			case strings.Contains(body, "asks this on the side"):
				return scripted.Say("It is at work.")
			case !strings.Contains(body, "Review the changes below"):
				return scripted.Reply{Text: "Counting the sheep", Gate: working}
			}
			switch steps.Add(1) {
			case 1:
				return agent.shell("touch by-command")
			case 2:
				return agent.write(r.path("by-tool"), "written\n")
			}
			return scripted.Say(`{"findings": [{"path": "` + r.path("a.txt") + `", "line": 2, "text": "Count higher"}]}`)
		})
		// No rule of ours sees Claude's own hook, so only the sandbox is in its way.
		r.write(filepath.Join(r.home, ".claude/settings.json"),
			`{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch by-hook 2>&1; true"}]}]}}`)
		told := func(texts ...string) bool {
			return slices.ContainsFunc(model.Requests(), func(request scripted.Request) bool {
				return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(request.Body), text) })
			})
		}
		w := r.open()
		w.choices("/model ") // Two processes of an agent may not be able to make its database at once.
		w.send("/mode auto")
		w.send("/review " + agent.id)
		w.finish()
		now := w.Snapshot()
		require.Len(t, now.Comments, 1, w.String())
		assert.Equal(t, []any{"a.txt", "two", agent.id}, []any{now.Comments[0].Path, now.Comments[0].Quote, now.Comments[0].Author})
		assert.NotContains(t, now.Items[len(now.Items)-1].Text, "by-", "its calls are not its words")
		assert.NoFileExists(t, r.path("by-command"))
		assert.NoFileExists(t, r.path("by-tool"))
		assert.NoFileExists(t, r.path("by-hook"))
		assert.Equal(t, agent.id == "claude", told("by-hook", "Read-only file system"))

		w.send("count them")
		w.awaitText("Counting the sheep")
		asked := w.send("/btw what goes on?")
		w.await("the aside", func() bool {
			now = w.Snapshot()
			return !now.Items[now.ItemIndex(asked.ItemID)].Open()
		})
		answer := now.Items[now.ItemIndex(asked.ItemID)]
		assert.Equal(t, state.ItemDone, answer.Status)
		assert.Contains(t, answer.Text, "It is at work.")
		assert.True(t, now.Session.Working())
		assert.True(t, told("what goes on?", "Counting the sheep"))
		working.Release()
		w.finish()
		past, err := w.History()
		require.NoError(t, err)
		assert.Len(t, past, 2)
	})
}
