package acp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/state"
)

func TestContextShowsTheTotalsAndThenTheAgentsOwn(t *testing.T) {
	for kind, own := range map[string]bool{"": false, "own-context": true} {
		w := newFakeRig(t, kind).open()
		w.turn(`update {"sessionUpdate":"usage_update","used":2000,"size":10000,"cost":{"amount":0.5,"currency":"USD"}}`)
		w.send("/context all")
		w.finish()
		items := w.view.Items
		assert.Regexp(t, `(?s)In use +2,000 +20.0% +of 10,000.*In all .*\$0.5000`, textOf(items, state.ItemNotice))
		assert.Equal(t, own, strings.Contains(textOf(items, state.ItemAssistant), "heard: /context all"))
	}
}
