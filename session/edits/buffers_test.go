package edits

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/stored"
	"agentls/session/undo"
	"agentls/session/workspace"
)

func TestTheModelIsToldOnceOfAnEditThatWentWithItsBuffer(t *testing.T) {
	dir := workspace.RealPath(t.TempDir())
	r := &Recorder{Session: &stored.InMemory{}, Journal: undo.Journal{Files: workspace.NewHub().Open(dir, nil)}}
	for name, onDisk := range map[string]string{"saved.txt": "edited\r\n", "lost.txt": "as before\n"} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(onDisk), 0o600))
		rememberBuffer(r.Session, path, bufferEdit{Digest: digest([]byte("edited\n"))})
	}
	assert.Contains(t, r.BufferNews(), "the unsaved buffer of lost.txt that you edited")
	assert.Empty(t, r.BufferNews())
}
