package acp_test

import (
	"testing"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestAnAsideAndAReviewEndTheirPrompts(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Model(scripted.List(
		scripted.Use("write", scripted.Args{"path": "a", "content": "a\n"}), scripted.Say("written"),
		scripted.Say("One file."), scripted.Say(`[{"path": "a", "line": 1, "text": "Too short."}]`)))
	bed.Configure(`mode = "auto"`)
	seen := drive(t, bed, step{"new": true, "prompt": "go"}, step{"prompt": "/btw how many?"}, step{"prompt": "/review"})
	assertInOrder(t, seen, "stop end_turn", "One file.", "stop end_turn", "Too short.", "stop end_turn")
}
