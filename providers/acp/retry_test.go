package acp

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// Agents differ in whether they remember a prompt whose first request has failed.
func TestAfterRetryARealAgentsModelHasThePromptOnce(t *testing.T) {
	const prompt = "count the zebras"
	for _, agent := range realAgents() {
		t.Run(agent.id, func(t *testing.T) {
			modules := realModules(t)
			if !testbed.Offline(t) {
				return
			}
			var failing atomic.Bool
			var heard atomic.Value
			script := func(request scripted.Request) scripted.Reply {
				if failing.Load() {
					return scripted.Fail(http.StatusBadRequest, "Something is wrong")
				}
				var text strings.Builder
				for _, message := range request.Messages {
					text.WriteString(message.Role + ": " + message.Text + "\n")
				}
				heard.Store(text.String())
				return scripted.Say("Fine")
			}
			r := newRig(t)
			model := scripted.Serve(t, scripted.Config{Script: scripted.WithAsides("A title", script)})
			agent.install(r, modules, model.Origin)
			w := r.open()
			w.turn("hello")
			failing.Store(true)
			w.turn(prompt)
			require.True(t, w.view.OffersRetry(), "%s", w)
			failing.Store(false)
			assert.Contains(t, w.turn("/retry"), "Fine")
			assert.Equal(t, 1, strings.Count(heard.Load().(string), prompt))
		})
	}
}
