package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/settings"
	"agentls/session"
)

func TestEveryProvidersKeyIsKeptFromCommands(t *testing.T) {
	for _, p := range builtin(session.Config{}) {
		if p.keyEnv != "" {
			assert.Contains(t, settings.Settings{}.KeyVariables(), p.keyEnv)
		}
	}
}
