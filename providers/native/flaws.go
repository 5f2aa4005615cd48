package native

import (
	"cmp"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/providers/model"
	"agentls/providers/native/tools"
	"agentls/session/history"
)

// maxName is the longest name that every provider takes for a tool.
const maxName = 64

// checkCalls returns a reply with the calls that the model meant, and for each call its flaw: why it must
// not run, or "". The history gets these calls, so the model sees how it was understood.
func checkCalls(all []tools.Tool, reply model.Reply) (history.Message, []string) {
	message := reply.Message
	message.Calls = slices.Clone(message.Calls)
	flaws := make([]string, len(message.Calls))
	for i := range message.Calls {
		call := &message.Calls[i]
		*call, flaws[i] = tools.Mend(all, *call)
		if reply.Truncated {
			flaws[i] = "Not run: the reply was cut off at the output limit. Do it in smaller steps."
		}
		call.Name = portableName(call.Name)
	}
	return message, flaws
}

// portableName returns a name that providers take in a history. Any other would end the session for good.
func portableName(name string) string {
	return cmp.Or(cut.Head(strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name), maxName), "unnamed")
}
