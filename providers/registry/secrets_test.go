package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/base/settings"
	"agentls/session/config"
)

func TestEveryProvidersKeyIsKeptFromCommands(t *testing.T) {
	for _, p := range builtin(config.Config{}) {
		if p.keyEnv != "" {
			assert.Contains(t, settings.Settings{}.KeyVariables(), p.keyEnv)
		}
	}
}
