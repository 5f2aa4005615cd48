//go:build unix

package workspace

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPipesAndDevicesAreRefused(t *testing.T) {
	w := folder(t, map[string]string{"a": ""})
	require.NoError(t, syscall.Mkfifo(w.Resolve("pipe"), 0o600))
	require.NoError(t, syscall.Mkfifo(w.Resolve(".gitignore"), 0o600))
	for _, path := range []string{w.Resolve("pipe"), os.DevNull} {
		_, err := w.Read(path)
		assert.ErrorContains(t, err, "not a file")
		_, err = w.Apply(t.Context(), Edit{Path: path, After: []byte("x"), Created: true})
		assert.ErrorContains(t, err, "not a file")
	}
	assert.Equal(t, []string{"a"}, walked(t, w, "."))
}

func TestAnEditKeepsModeLinksAndIdentity(t *testing.T) {
	w := folder(t, map[string]string{"script": "one\n"})
	script := w.Resolve("script")
	require.NoError(t, os.Chmod(script, 0o750))
	require.NoError(t, os.Symlink("script", w.Resolve("link")))
	require.NoError(t, os.Link(script, w.Resolve("hard")))

	_, err := w.Apply(t.Context(), replacing(t, w, "link", "one", "1"))
	require.NoError(t, err)

	assert.Equal(t, "1\n", onDisk(t, w, "hard"))
	assert.Equal(t, script, w.Resolve("link"))
	info, err := os.Stat(script)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o750), info.Mode())
}

func TestAPathThatBecameALinkIsNotWritten(t *testing.T) {
	w := folder(t, map[string]string{"a": "one\n", "b": "one\n"})
	edit := replacing(t, w, "a", "one", "1")
	require.NoError(t, os.Remove(edit.Path))
	require.NoError(t, os.Symlink("b", edit.Path))

	_, err := w.Apply(t.Context(), edit)
	assert.ErrorContains(t, err, "leads elsewhere")
	assert.Equal(t, "one\n", onDisk(t, w, "b"))
}
