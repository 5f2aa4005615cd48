package wholefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func existing(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, Create(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func names(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestCreateTakesNoNameThatIsTaken(t *testing.T) {
	path := existing(t, "first")
	err := Create(path, []byte("second"), 0o600)
	assert.ErrorIs(t, err, fs.ErrExist)
	assert.ErrorContains(t, err, path)
	assert.Equal(t, "first", read(t, path))
	assert.Equal(t, []string{"file"}, names(t, filepath.Dir(path)))
}

var errFull = errors.New("no space left")

// faulty fails its operations from first to last, each write after half of its bytes.
type faulty struct {
	*os.File
	done, first, last int
}

func (f *faulty) fails() bool {
	f.done++
	return f.first <= f.done && f.done <= f.last
}

func (f *faulty) WriteAt(p []byte, offset int64) (int, error) {
	if f.fails() {
		n, _ := f.File.WriteAt(p[:len(p)/2], offset)
		return n, errFull
	}
	return f.File.WriteAt(p, offset)
}

func (f *faulty) Truncate(size int64) error {
	if f.fails() {
		return errFull
	}
	return f.File.Truncate(size)
}

func TestEachStepOfAnOverwriteFailsInTurn(t *testing.T) {
	const old = "the old content"
	for _, content := range []string{"short", "a content that is much longer"} {
		for step := 1; step <= 3; step++ {
			for _, last := range []int{step, 99} {
				path := existing(t, old)
				file, err := os.OpenFile(path, os.O_WRONLY, 0)
				require.NoError(t, err)
				whole, err := overwrite(&faulty{File: file, first: step, last: last}, []byte(old), []byte(content))
				require.NoError(t, file.Close())
				assert.ErrorIs(t, err, errFull)
				if assert.Equal(t, last == step, whole); whole {
					assert.Equal(t, old, read(t, path))
				}
			}
		}
	}
}
