//go:build unix

package wholefile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileKeepsItsModeLinksAndIdentity(t *testing.T) {
	path := existing(t, "one")
	dir := filepath.Dir(path)
	require.NoError(t, os.Chmod(path, 0o750))
	require.NoError(t, os.Symlink("file", filepath.Join(dir, "soft")))
	require.NoError(t, os.Link(path, filepath.Join(dir, "hard")))
	before, err := os.Stat(path)
	require.NoError(t, err)

	require.NoError(t, Write(filepath.Join(dir, "soft"), []byte("1"), 0o600))

	after, err := os.Stat(path)
	require.NoError(t, err)
	assert.True(t, os.SameFile(before, after))
	assert.Equal(t, before.Mode(), after.Mode())
	assert.Equal(t, "1", read(t, filepath.Join(dir, "hard")))
	assert.Equal(t, []string{"file", "hard", "soft"}, names(t, dir))
}

func TestALinkToNothingGetsItsFile(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink("target", filepath.Join(dir, "link")))
	require.NoError(t, Write(filepath.Join(dir, "link"), []byte("new"), 0o600))
	assert.Equal(t, "new", read(t, filepath.Join(dir, "target")))

	require.NoError(t, os.Symlink("loop", filepath.Join(dir, "loop")))
	assert.ErrorContains(t, Write(filepath.Join(dir, "loop"), nil, 0o600), "too many links")
}

// A kill between two steps leaves what is there at that moment.
func TestTheNameLeadsToAWholeFileWhileItIsRewritten(t *testing.T) {
	old := strings.Repeat("old", 1000)
	path := existing(t, old)
	require.NoError(t, os.Chmod(path, 0o750))
	aside, err := setAside(path, []byte(old))
	require.NoError(t, err)
	require.NoError(t, os.Truncate(aside, 7))

	assert.Equal(t, old, read(t, path))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o750), info.Mode())
}
