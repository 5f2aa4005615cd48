package terminal

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneLineMeansTheSame(t *testing.T) {
	for _, shell := range []string{"sh", "bash"} {
		line, err := OneLine(shell, "printf '%s' 'a\\n\t!$x'\r\nprintf \"'\" # note\n")
		require.NoError(t, err)
		assert.False(t, strings.ContainsAny(line, "\r\n\t"), line)
		output, err := exec.Command(shell, "-c", line).Output()
		require.NoError(t, err)
		assert.Equal(t, "a\\n\t!$x'", string(output))
	}
	for _, command := range []string{" ", "a\rb", "a\x00", "a\x7f", "a\u009bb", "a\u202eb", "a\xff", "a\nb", strings.Repeat("a", 5000)} {
		_, err := OneLine("nu", command)
		assert.Error(t, err, "%q", command)
	}
}
