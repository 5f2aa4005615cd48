package rewrite

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/session/config"
	"agentls/session/masks"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/workspace"
)

type model func(prompt string) string

func (m model) Answer(_ context.Context, _ config.Config, _, prompt string) (string, error) {
	return m(prompt), nil
}

func TestTheModelSeesNoSecretAndItsWrappingIsTakenOff(t *testing.T) {
	const token = "dummy-9f8e7d6c5b4a3210"
	dir := workspace.RealPath(t.TempDir())
	env := environ.Env{"HOME=" + t.TempDir(), "DEPLOY_TOKEN=" + token}
	secrets := masks.Masks{
		Config: config.Config{Cwd: dir, Env: env}, Memory: &secret.Memory{}, Files: workspace.NewHub().Open(dir, nil),
		Rules: func() policy.Rules { return policy.Rules{Root: dir, Home: env.Home()} },
	}
	selection := Selection{Before: "key = " + token + "\n", Text: "x = 1\r\n"}
	text, err := selection.Rewrite(t.Context(), model(func(prompt string) string {
		assert.Contains(t, prompt, "<selection>x = 1\n</selection>")
		assert.NotContains(t, prompt, token)
		return "```go\nx = 2\n```"
	}), secrets, "double it")
	require.NoError(t, err)
	assert.Equal(t, "x = 2\n", text)
}
