package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestARunThatGetsNowhereFails(t *testing.T) {
	a, b := scripted.NewCall("glob", scripted.Args{"pattern": "a"}), scripted.NewCall("glob", scripted.Args{"pattern": "b"})
	c := scripted.NewCall("read", scripted.Args{"path": "c"})
	use := func(calls ...scripted.Call) scripted.Reply { return scripted.Reply{Calls: calls} }
	for cause, round := range map[string][]scripted.Reply{
		"empty replies":              {scripted.Say(" \n")},
		"cut off or malformed":       {{Text: "Writing it.", Malformed: true}},
		"tool calls as text":         {scripted.Say(`<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>`)},
		"the same 2 calls 3 times":   {use(a), use(b)},
		"the same 2 calls 4 times":   {use(a, b)},
		"the same 3 calls 3 times":   {use(a), use(b), use(c)},
		"the same job call 11 times": {scripted.Use("job", scripted.Args{"id": 1, "wait": 60})},
		"the same glob call 4 times": {use(a)},
	} {
		bed := testbed.New(t)
		bed.Model(func(request scripted.Request) scripted.Reply {
			if request.Index > 10 {
				return scripted.Say("Nothing stopped me.")
			}
			return round[request.Index%len(round)]
		})
		ran := bed.Run("run", "go")
		assert.Equal(t, 1, ran.Code, cause)
		assert.Contains(t, ran.Stderr, cause)
	}
}
