// Package vscode_test gives the TypeScript suites beside it VS Code and the packaged extension.
package vscode_test

import (
	"os"
	"path/filepath"
	"testing"

	"agentls/internal/dev/suite"
	"agentls/internal/dev/testbed"
)

func TestMain(m *testing.M) { suite.Main(m) }

func TestInVSCode(t *testing.T) { run(t, "out/e2e.js") }

func BenchmarkInVSCode(b *testing.B) { run(b, "out/bench.js") }

func run(t testing.TB, script string) {
	extension := filepath.Join(testbed.Repo(), "clients", "vscode")
	codeServer := filepath.Join(testbed.Tools(), "code-server")
	claude := filepath.Join(testbed.Tools(), "agents", "node_modules", ".bin", "claude-agent-acp")
	for _, dir := range []string{codeServer, claude} {
		if _, err := os.Stat(dir); err != nil {
			testbed.Missing(t, dir)
		}
	}
	bed := suite.New(t, extension)
	bed.Setenv("BED_CODE_SERVER", codeServer)
	bed.Setenv("BED_CLAUDE", claude)
	bed.Setenv("BED_DBUS", testbed.Need(t, "dbus-daemon"))
	bed.Setenv("BED_KEYRING", testbed.Need(t, "gnome-keyring-daemon"))
	bed.Setenv("BED_LANGUAGE_SERVERS", testbed.LanguageServers(t))
	bed.Setenv("BED_ONLY", os.Getenv("AGENTLS_VSCODE_ONLY"))
	bed.Npm("package", "--binary", testbed.Binary(t), "--out", filepath.Join(bed.Root, "agentls.vsix"))
	bed.Node(script)
}
