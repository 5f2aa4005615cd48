package acp

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALimitInterruptsTheAgent(t *testing.T) {
	for variable, update := range map[string]string{
		"STEPS=1":  `{"sessionUpdate":"tool_call","toolCallId":"1","title":"look","status":"completed"}`,
		"COST=0.5": `{"sessionUpdate":"usage_update","used":1,"size":9,"cost":{"amount":0.7,"currency":"USD"}}`,
	} {
		r := newFakeRig(t, "", "reported_cost = true")
		r.env = append(r.env, "AGENTLS_BUDGET_"+variable)
		w := r.open()
		w.send("update "+update, "wait")
		assert.Contains(t, w.answer("1").Title, "The turn has reached its")
		assert.NotContains(t, textOf(w.finish()), "stopped")

		w = r.open()
		w.send("update "+update, "wait")
		w.answer("2")
		assert.Contains(t, textOf(w.finish()), "The turn was stopped at its")
	}
}

func TestACostLimitRefusesAnAgentThatMayNotReport(t *testing.T) {
	r := newFakeRig(t, "")
	r.env = append(r.env, "AGENTLS_BUDGET_COST=1")
	w := r.open()
	w.send("wait")
	assert.Contains(t, textOf(w.finish()), "set agents.fake.reported_cost = true")
}
