// Package suite runs the TypeScript tests that drive Chromium. It gives them a test bed and a scripted model,
// in a network namespace with loopback alone.
package suite

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

const offlineVariable = "AGENTLS_TEST_OFFLINE"

// Main is the TestMain of a package that has a suite.
func Main(m *testing.M) {
	if os.Getenv(offlineVariable) != "" || offline("true").Run() != nil {
		os.Exit(m.Run())
	}
	again := offline(os.Args...)
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	if again.Run() != nil {
		os.Exit(1)
	}
}

func offline(command ...string) *exec.Cmd {
	namespace := []string{"--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	cmd := exec.Command("unshare", slices.Concat(namespace, command)...)
	cmd.Env = append(os.Environ(), offlineVariable+"=1")
	return cmd
}

// Bed is a test bed for the suites of one npm package. They find what they need in its BED_ variables.
type Bed struct {
	*testbed.Bed
	t   testing.TB
	dir string
}

// New returns a bed for the npm package in dir.
func New(t testing.TB, dir string) Bed {
	modules := filepath.Join(dir, "node_modules")
	if _, err := os.Stat(modules); err != nil {
		testbed.Missing(t, modules)
	}
	if os.Getenv(offlineVariable) == "" {
		testbed.Missing(t, "a network namespace (unshare and ip)")
	}
	bed := testbed.New(t)
	bed.Model(scriptIn(bed.Root))
	bed.Setenv("SHELL", testbed.Need(t, "bash"))
	bed.Setenv("BED_AGENTLS", testbed.Binary(t))
	bed.Setenv("BED_ROOT", bed.Root)
	bed.Setenv("BED_CHROMIUM", chromium(t))
	bed.Setenv("BED_WHOLE_CHROMIUM", testbed.Need(t, "chromium"))
	return Bed{bed, t, dir}
}

// chromium gives a benchmark the browser that people use, and a test the same engine without its costly window.
func chromium(t testing.TB) string {
	if _, measures := t.(*testing.B); measures {
		return testbed.Need(t, "chromium")
	}
	return testbed.Need(t, "chromium-headless-shell")
}

// Npm runs a script of the package.
func (b Bed) Npm(script string, args ...string) {
	b.run("npm", slices.Concat([]string{"run", "--silent", script, "--"}, args)...)
}

// Node runs a suite that has been built.
func (b Bed) Node(file string) { b.run("node", "--enable-source-maps", "--test-reporter=spec", file) }

func (b Bed) run(program string, args ...string) {
	cmd := exec.CommandContext(b.t.Context(), testbed.Need(b.t, program), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.dir, b.Env, os.Stdout, os.Stderr
	require.NoError(b.t, cmd.Run())
}
