package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestRunWarnsOnceOfSettingsThatAreSkipped(t *testing.T) {
	bed := testbed.New(t)
	bed.Model(scripted.List(scripted.Say("done")))
	bed.Write(".claude/settings.json", "{")
	result := bed.Run("run", "go")
	assert.Equal(t, "done\n", result.Stdout)
	assert.Equal(t, 1, strings.Count(result.Stderr, "warning: skipping "), result.Stderr)
}
