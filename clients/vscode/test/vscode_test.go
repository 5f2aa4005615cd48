// Package vscode_test gives the TypeScript suites beside it a test bed, a scripted
// model and the packaged extension, in a network namespace with loopback alone.
package vscode_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

const offlineVariable = "AGENTLS_TEST_OFFLINE"

func TestMain(m *testing.M) {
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
	cmd := exec.Command("unshare", slices.Concat([]string{"--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}, command)...)
	cmd.Env = append(os.Environ(), offlineVariable+"=1")
	return cmd
}

func TestInVSCode(t *testing.T) { run(t, "out/e2e.js") }

func BenchmarkInVSCode(b *testing.B) { run(b, "out/bench.js") }

func run(t testing.TB, suite string) {
	extension := filepath.Join(testbed.Repo(), "clients", "vscode")
	codeServer := filepath.Join(testbed.Tools(), "code-server")
	claude := filepath.Join(testbed.Tools(), "agents", "node_modules", ".bin", "claude-agent-acp")
	for _, dir := range []string{filepath.Join(extension, "node_modules"), codeServer, claude} {
		if _, err := os.Stat(dir); err != nil {
			testbed.Missing(t, dir)
		}
	}
	if os.Getenv(offlineVariable) == "" {
		testbed.Missing(t, "a network namespace (unshare and ip)")
	}
	node, npm, chromium := testbed.Need(t, "node"), testbed.Need(t, "npm"), testbed.Need(t, "chromium")

	bed := testbed.New(t)
	bed.Model(scriptIn(bed.Root))
	bed.Setenv("SHELL", testbed.Need(t, "bash"))
	bed.Setenv("BED_AGENTLS", testbed.Binary(t))
	bed.Setenv("BED_ROOT", bed.Root)
	bed.Setenv("BED_CODE_SERVER", codeServer)
	bed.Setenv("BED_CHROMIUM", chromium)
	bed.Setenv("BED_CLAUDE", claude)
	bed.Setenv("BED_DBUS", testbed.Need(t, "dbus-daemon"))
	bed.Setenv("BED_KEYRING", testbed.Need(t, "gnome-keyring-daemon"))
	bed.Setenv("BED_LANGUAGE_SERVERS", testbed.LanguageServers(t))
	bed.Setenv("BED_ONLY", os.Getenv("AGENTLS_VSCODE_ONLY"))
	for _, command := range [][]string{
		{npm, "run", "--silent", "package", "--", "--binary", testbed.Binary(t), "--out", filepath.Join(bed.Root, "agentls.vsix")},
		{node, "--enable-source-maps", "--test-reporter=spec", suite},
	} {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = extension, bed.Env, os.Stdout, os.Stderr
		require.NoError(t, cmd.Run())
	}
}

type cued struct {
	Words   string
	Replies []scripted.Reply
}

// scriptIn answers each prompt with the first replies in scripts.json whose words it holds, and then with "Done."
// It leaves the latest request's messages in messages.json.
func scriptIn(dir string) scripted.Script {
	return func(request scripted.Request) scripted.Reply {
		messages, encodeErr := json.Marshal(request.Messages)
		script, readErr := os.ReadFile(filepath.Join(dir, "scripts.json"))
		var scripts []cued
		err := errors.Join(encodeErr, readErr, json.Unmarshal(script, &scripts), os.WriteFile(filepath.Join(dir, "messages.json"), messages, 0o600))
		if err != nil {
			return scripted.Fail(http.StatusBadRequest, err.Error())
		}
		prompt, step := request.Prompt()
		i := slices.IndexFunc(scripts, func(s cued) bool { return strings.Contains(prompt, s.Words) })
		if i >= 0 && step < len(scripts[i].Replies) {
			return scripts[i].Replies[step]
		}
		return scripted.Say("Done.")
	}
}
