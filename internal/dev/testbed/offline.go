package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Offline reports whether the test runs where there is only loopback, with mounts of its own.
// If not, it runs the test there.
func Offline(t *testing.T) bool {
	skipIfShort(t)
	const marker = "AGENTLS_TEST_OFFLINE"
	if os.Getenv(marker) != "" {
		return true
	}
	if exec.Command("unshare", "-rnm", "ip", "link", "set", "lo", "up").Run() != nil {
		Missing(t, "a network namespace (unshare and ip)")
	}
	self, err := os.Open("/proc/self/exe") // Another user may run the test, who cannot reach its folder.
	require.NoError(t, err)
	defer self.Close()
	const script = `ip link set lo up && exec /proc/self/fd/3 "$@"`
	only := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$" // Each level of a name is matched by itself.
	cmd := exec.Command("unshare", "-rnm", "sh", "-c", script, "sh", "-test.run="+only)
	cmd.Env = append(os.Environ(), marker+"=1")
	cmd.ExtraFiles = []*os.File{self}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return false
}

// Public is an address that counts as public. After Internet it leads to the test's own servers.
const Public = "203.0.113.7"

// Internet gives a test that is Offline its own names, as lines of a hosts file.
func Internet(t *testing.T, hosts ...string) {
	file := filepath.Join(t.TempDir(), "hosts")
	require.NoError(t, os.WriteFile(file, []byte("127.0.0.1 localhost\n"+strings.Join(hosts, "\n")+"\n"), 0o600))
	// As a route, the address is not one of the machine's own.
	const script = `ip route add local "$0" dev lo && mount --bind "$1" /etc/hosts`
	output, err := exec.Command("sh", "-c", script, Public, file).CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Cleanup(func() { require.NoError(t, exec.Command("umount", "-l", "/etc/hosts").Run()) })
}
