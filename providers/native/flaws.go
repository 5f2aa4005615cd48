package native

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agentls/providers/model"
	"agentls/session/history"
)

// checkCalls returns a reply as the history can hold it, and for each call its flaw: why it
// must not run, or "". Providers refuse a history with a call that has no name or whose
// arguments are not a JSON object, which would end the session for good.
func checkCalls(reply model.Reply) (history.Message, []string) {
	message := reply.Message
	message.Calls = slices.Clone(message.Calls)
	flaws := make([]string, len(message.Calls))
	for i := range message.Calls {
		call := &message.Calls[i]
		if !strings.HasPrefix(call.Arguments, "{") || !json.Valid([]byte(call.Arguments)) {
			call.Arguments = "{}"
			flaws[i] = "Not run: the arguments were not a valid JSON object. Send the call again."
		}
		if reply.Truncated {
			flaws[i] = "Not run: the reply was cut off at the output limit. Do it in smaller steps."
		}
		call.Name = cmp.Or(call.Name, "unnamed")
	}
	return message, flaws
}
