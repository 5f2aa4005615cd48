package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/testbed"
)

func TestDoctorConfigAndLogs(t *testing.T) {
	w := newWorld(t, shell("echo private-output"), say("private-reply"), shell("echo traced-output"), say("done"))
	w.Editor() // The daemon starts at the default level.
	w.Setenv("AGENTLS_LOG", "debug")
	w.Run("run", "--mode", "auto", "private-prompt")
	logged := w.Run("logs", "-n", "500").Stdout
	for _, line := range []string{"client.log <==", "daemon.log <==", "method=chat/send", `msg="turn started"`, "status=200", "tool=shell"} {
		assert.Contains(t, logged, line)
	}
	assert.NotContains(t, logged, "private-")

	w.Setenv("AGENTLS_LOG", "trace")
	w.Run("run", "--mode", "auto", "traced-prompt "+testbed.Key)
	logged = w.Run("logs", "daemon", "-n", "500").Stdout
	assert.Contains(t, logged, "traced-prompt [secret: OPENAI_API_KEY]")
	assert.Contains(t, logged, `\ntraced-output`)
	assertFails(t, w.Run("logs", "demon"), 1, "only as client, daemon")

	assert.Regexp(t, `\nmode = "plan" +# --mode\nmodel = "openai/\S+" +# AGENTLS_MODEL\n`, w.Run("config", "--mode", "plan").Stdout)
	sound := w.Run("doctor")
	assert.Zero(t, sound.Code, sound.Stdout)
	assert.Regexp(t, `✓ daemon +process \d+ answers`, sound.Stdout)
	w.Configure("mdoel = 'x'")
	broken := w.Run("doctor", "--json")
	assert.Equal(t, 1, broken.Code)
	assert.Equal(t, "broken", decode[[]object](t, broken.Stdout)[0]["health"])
}
