package acp

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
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

func TestClaudesOwnContextStillAnswers(t *testing.T) {
	modules := realModules(t)
	if !testbed.Offline(t) {
		return
	}
	r, agents := newRig(t), realAgents()
	model := scripted.Serve(t, scripted.Config{Script: func(scripted.Request) scripted.Reply { return scripted.Say("Hello.") }})
	agents[slices.IndexFunc(agents, func(a realAgent) bool { return a.id == "claude" })].install(r, modules, model.Origin)
	w := r.open()
	w.turn("hi")
	assert.Contains(t, w.turn("/context"), "Context Usage")
	assert.Contains(t, textOf(w.view.Items, state.ItemNotice), "In use")
}
