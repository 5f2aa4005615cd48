package acp

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func TestTerminalsRunInTheSandboxAndAskToLeaveIt(t *testing.T) {
	r := newFakeRig(t, "")
	testbed.NeedSandbox(t)
	w := r.open()
	w.send("/mode edit")
	const id = ` {"terminalId":"TERMINAL"}`
	calls := []string{`call terminal/create {"command":"touch a ~/b"}`, "call terminal/wait_for_exit" + id, "call terminal/output" + id}
	w.send(append(calls, calls...)...)
	w.await("the second try", func() bool { return len(w.view.Approvals) > 0 })
	assert.FileExists(t, r.path("a"))
	assert.NoFileExists(t, filepath.Join(r.home, "b"))
	assert.Equal(t, "Outside the sandbox, run touch a ~/b", w.answer(state.OptionAllow).Title)
	assert.Contains(t, textOf(w.finish()), "run the very same command again")
	assert.FileExists(t, filepath.Join(r.home, "b"))
}
