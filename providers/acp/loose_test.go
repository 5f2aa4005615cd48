package acp

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

func TestAHostedAgentsCallsAreMended(t *testing.T) {
	r := newFakeRig(t, "")
	require.NoError(t, os.WriteFile(filepath.Join(r.cwd, "a"), []byte("one\ntwo\n"), 0o600))
	w := r.open()
	for arguments, want := range map[string]string{
		`{"file_path":"a","start_line":"2","description":"Look"}`: `2\ttwo`,
		`{"path":"a","file_path":"b"}`:                            "given twice",
	} {
		w.send("tool read " + arguments)
		assert.Contains(t, textOf(w.finish(), state.ItemAssistant), want)
	}
}
