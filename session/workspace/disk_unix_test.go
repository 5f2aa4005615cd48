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
		_, _, err = w.Fit(Edit{Path: path, After: []byte("x"), Created: true})
		assert.ErrorContains(t, err, "not a file")
	}
	assert.Equal(t, []string{"a"}, walked(t, w, "."))
}

func TestAPathThatBecameALinkIsNotWritten(t *testing.T) {
	w := folder(t, map[string]string{"a": "one\n", "b": "one\n"})
	edit := replacing(t, w, "a", "one", "1")
	require.NoError(t, os.Remove(edit.Path))
	require.NoError(t, os.Symlink("b", edit.Path))

	_, _, err := w.Fit(edit)
	assert.ErrorContains(t, err, "leads elsewhere")
}
