package testbed

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// Offline reports whether the test runs where there is only loopback, with mounts of its own.
// If not, it runs the test there.
func Offline(t *testing.T) bool {
	const marker = "AGENTLS_TEST_OFFLINE"
	if os.Getenv(marker) != "" {
		return true
	}
	if exec.Command("unshare", "-rnm", "ip", "link", "set", "lo", "up").Run() != nil {
		Missing(t, "a network namespace (unshare and ip)")
	}
	cmd := exec.Command("unshare", "-rnm", "sh", "-c", `ip link set lo up && exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return false
}
