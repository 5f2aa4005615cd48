package e2e_test

import (
	"maps"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

func TestSessionsShareALanguageServerThatDiesWithTheDaemon(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.UseLanguageServers()
	bed.Write("go.mod", "module m\n\ngo 1.22\n")
	bed.Write("a.go", "package m\n\nvar _ = missing\n")
	servers := func() []int {
		all := bed.Processes()
		maps.DeleteFunc(all, func(_ int, line string) bool {
			program, _, _ := strings.Cut(line, " ")
			return !strings.HasSuffix(program, "/gopls")
		})
		return slices.Collect(maps.Keys(all))
	}
	staged(bed, stage{reply: say("Hello.")})
	bed.Run("run", "hello")
	assert.Empty(t, servers(), "none starts until it is needed")

	var first []int
	for range 2 {
		told := staged(bed, stage{reply: diagnostics("a.go")})
		bed.Run("run", "check it")
		assert.Contains(t, told[0], "undefined: missing")
		if first == nil {
			first = servers()
		}
	}
	require.Len(t, first, 1)
	assert.Equal(t, first, servers())

	require.NoError(t, syscall.Kill(bed.DaemonPID(), syscall.SIGKILL))
	assert.Eventually(t, func() bool { return len(servers()) == 0 }, testbed.Patience, 20*time.Millisecond)
}
