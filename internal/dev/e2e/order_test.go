package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// gatedGit makes the folder a repository, whose git waits while the gate's file exists. await returns once it does.
func (w *world) gatedGit() (gate string, await func()) {
	git := testbed.Need(w.t, "git")
	w.Write("a.txt", "a\n")
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "a"}} {
		cmd := exec.Command(git, args...)
		cmd.Dir, cmd.Env = w.Path("."), w.Env
		require.NoError(w.t, cmd.Run())
	}
	dir := w.t.TempDir()
	gate, reached := filepath.Join(dir, "gate"), filepath.Join(dir, "reached")
	script := fmt.Sprintf("#!/bin/sh\nwhile [ -e %q ]; do : >%q; sleep 0.02; done\nexec %q \"$@\"\n", gate, reached, git)
	require.NoError(w.t, os.WriteFile(filepath.Join(dir, "git"), []byte(script), 0o700))
	w.Setenv("PATH", dir+string(filepath.ListSeparator)+w.Env.Get("PATH"))
	return gate, func() {
		require.Eventually(w.t, func() bool { _, err := os.Stat(reached); return err == nil }, testbed.Patience, 10*time.Millisecond)
	}
}

// slowGit makes the folder a repository. The function that it returns sends a request, and returns once that
// waits for git; finish lets git go on, and returns the answer.
func (w *world) slowGit() func(e *testbed.Editor, method string, params any) (finish func() testbed.Message) {
	gate, reached := w.gatedGit()
	return func(e *testbed.Editor, method string, params any) func() testbed.Message {
		require.NoError(w.t, os.WriteFile(gate, nil, 0o600))
		id := e.Post(method, params)
		reached()
		return func() testbed.Message {
			require.NoError(w.t, os.Remove(gate))
			return e.Reply(id)
		}
	}
}

func TestASlowCommandHoldsUpNoDraftAndKeepsTheOrderOfSends(t *testing.T) {
	w := newWorld(t, shell("sleep 600"))
	stall := w.slowGit()
	s := w.session("--mode", "auto")
	e := s.Editor
	finish := stall(e, "chat/send", api.SendParams{SessionID: s.ID, Text: "/worktree new", DraftSeq: new(int64(1))})

	testbed.Call(e, api.DraftUpdate, api.DraftParams{SessionID: s.ID, DraftSeq: 2, Text: "typed on"})
	assert.Equal(t, "typed on", s.State().Draft.Text)
	testbed.Call(e, api.ChatCancel, api.SessionParams{SessionID: s.ID})
	prompt := e.Post("chat/send", api.SendParams{SessionID: s.ID, Text: "wait", Force: true})
	cancel := e.Post("chat/cancel", api.SessionParams{SessionID: s.ID})

	assert.Nil(t, finish().Error)
	assert.Nil(t, e.Reply(prompt).Error)
	assert.Nil(t, e.Reply(cancel).Error)
	s.AwaitIdle(decode[state.Sent](t, string(e.Reply(prompt).Result)).ItemID)
	assert.Equal(t, "typed on", s.State().Draft.Text)
}

func TestASlowDeleteHoldsUpNoDraftCancelOrApproval(t *testing.T) {
	w := newWorld(t, shell("touch b.txt"), say("done"))
	stall := w.slowGit()
	s := w.session()
	e := s.Editor
	doomed := e.NewSession(api.NewParams{Worktree: true})
	s.Send("go")
	approval := s.AwaitApproval()
	finish := stall(e, "session/delete", api.SessionParams{SessionID: doomed.ID})

	list := e.Post("session/list", api.ListParams{})
	testbed.Call(e, api.DraftUpdate, api.DraftParams{SessionID: s.ID, DraftSeq: 1, Text: "typed on"})
	s.Respond(approval, state.Answer{OptionID: state.OptionDeny})
	testbed.Call(e, api.ChatCancel, api.SessionParams{SessionID: s.ID})

	assert.Nil(t, finish().Error)
	assert.Len(t, decode[api.ListResult](t, string(e.Reply(list).Result)).Sessions, 1, "the list waited for the delete")
}
