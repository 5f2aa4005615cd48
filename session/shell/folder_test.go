package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACommandRunsInItsFolderOrNowhere(t *testing.T) {
	for _, command := range []string{
		"touch made", "false || touch made", "false || true && touch made", "true; touch made", "true; touch made;",
		"true & touch made", "true\ntouch made", "true; touch made # why", "cat >made <<E\nx\nE\ntrue", "touch made\n)",
	} {
		root := t.TempDir()
		const dir = "-a $b"
		require.NoError(t, os.Mkdir(filepath.Join(root, dir), 0o700))
		for _, where := range []string{"missing", dir} {
			bash := exec.Command("bash", "-c", In(where, command))
			bash.Dir = root
			err := bash.Run()
			assert.NoFileExists(t, filepath.Join(root, "made"), command)
			if where == dir && command != "touch made\n)" {
				assert.FileExists(t, filepath.Join(root, dir, "made"), command)
			} else {
				assert.Error(t, err, command)
			}
		}
	}
}
