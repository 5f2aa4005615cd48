package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/slips"
	"agentls/internal/dev/testbed"
)

// TestSlips plays the slips of the benchmark to agentls alone.
func TestSlips(t *testing.T) {
	all, err := slips.Load("testdata/slips")
	require.NoError(t, err)
	for _, slip := range all {
		t.Run(slip.Name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			for name, content := range slip.Files {
				bed.Write(name, content)
			}
			model := slip.Model(slips.Agentls, bed.Dir)
			bed.Model(model.Answer)
			ran := bed.Run("run", "--standalone", "--mode", "auto", slips.Prompt)
			require.Zero(t, ran.Code, ran.Stderr)

			outcome, evidence, err := model.Judge()
			require.NoError(t, err)
			want := slips.Right
			if slip.Name == "extra_append" { // write has no such parameter, and must not ignore it.
				want = slips.Lost
			}
			assert.Equal(t, want, outcome, evidence)
		})
	}
}
