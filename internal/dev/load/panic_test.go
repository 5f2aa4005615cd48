package load

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/server/api"
)

func TestAPanicInAHandlerFailsItsRequestAlone(t *testing.T) {
	c := newRig(t).connect()
	session := api.SessionParams{SessionID: call(c, api.SessionNew, api.NewParams{}).Session.ID}
	// The rig's providers lack this method.
	assert.Contains(t, c.refusal(string(api.SetupOptions), session), "agentls has a bug: runtime error")
	assert.Len(t, call(c, api.SessionList, api.ListParams{}).Sessions, 1)
}
