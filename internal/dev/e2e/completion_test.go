package e2e_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestAShellCompletesCommandsAndTheirValues(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Model(scripted.List(scripted.Say("hello")))
	require.Zero(t, bed.Run("run", "mend the fence").Code)

	fish := exec.Command(testbed.Need(t, "fish"), "--no-config", "-c", `agentls completion fish | source
		complete -C "agentls sess"; complete -C "agentls run --mode pl"; complete -C "agentls --session "
		complete -C "agentls auth login anth"; complete -C "agentls logs dae"`)
	fish.Dir, fish.Env = bed.Dir, bed.Env
	assert.Regexp(t, `^sessions\t.*\nplan\n\w+\tmend the fence\nanthropic\ndaemon\n$`, bed.Start(fish)().Stdout)
}
