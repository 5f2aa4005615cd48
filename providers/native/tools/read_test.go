package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func TestNamesThatTheRulesHideStayHidden(t *testing.T) {
	bed := withDotenv(t)
	bed.Write("private/plan.md", "hidden")
	bed.Write("open/plan.md", "shown")
	bed.Write("Shot 1\u202fAM.txt", "hidden")
	require.NoError(t, os.Symlink("private/plan.md", bed.Path("link\u00a0one")))
	bed.Configure("[permissions]\ndeny = [\"read(private/**)\", \"read(*\u202fAM.txt)\"]\n")
	home := bed.Env.Home()

	told := inSteps(bed, state.ModeAuto,
		call("read", args{"path": "plan.md"}), call("read", args{"path": "."}), call("read", args{"path": "private"}),
		call("read", args{"path": "Shot 1 AM.txt"}), call("read", args{"path": "link one"}),
		call("read", args{"path": home}), call("read", args{"path": filepath.Join(home, ".aws")}),
		call("read", args{"path": filepath.Join(home, ".awz")}), call("read", args{"path": ".env.txt"}))

	assert.Contains(t, told[0], "the nearest names are:\nopen/plan.md")
	assert.Contains(t, told[1], "open/\n")
	for _, hidden := range []string{"private", "Shot", "link"} {
		assert.NotContains(t, told[0]+told[1], hidden)
	}
	for _, i := range []int{2, 3, 4, 6} {
		assert.Contains(t, told[i], "denied")
	}
	assert.Contains(t, told[5], "This is a folder")
	assert.NotContains(t, told[5]+told[7], ".aws")
	assert.NotContains(t, told[8], "nearest")
}

func TestNearNamesNeedNoApproval(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("asked/plan.md", "hidden")
	bed.Write("open/plan.md", "shown")
	bed.Configure("[permissions]\nask = [\"read(asked/**)\"]\n")
	told := inSteps(bed, state.ModeAsk, call("read", args{"path": "plan.md"}))
	assert.True(t, strings.HasSuffix(told[0], "the nearest names are:\nopen/plan.md"), told[0])
}
