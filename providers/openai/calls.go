package openai

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"agentls/session/history"
)

// calls puts tool calls together from their pieces. Servers leave out, repeat and
// reuse indexes, ids and names in every way, so no one of them is trusted alone.
type calls []*call

type call struct {
	index, id, name, signature string

	arguments strings.Builder
	// latest is the last piece of the arguments, which some servers send whole each time.
	latest string
}

func (c *calls) add(piece sdk.ChatCompletionChunkChoiceDeltaToolCall) {
	index := gjson.Parse(piece.JSON.Index.Raw()).String() // piece.Index would be 0 where there is none.
	id, name, arguments := piece.ID, piece.Function.Name, piece.Function.Arguments
	if id == "" && name == "" && arguments == "" && len(*c) == 0 {
		return
	}
	current := c.continued(index, id, name)
	switch {
	case current != nil && current.awaitsName(index, id, name):
		current.name += strings.TrimPrefix(name, current.name)
	case current == nil || current.endsAt(id, name, arguments):
		current = &call{index: index}
		*c = append(*c, current)
	}
	current.id = cmp.Or(current.id, id)
	current.name = cmp.Or(current.name, name)
	if signature := extra(piece.JSON.ExtraFields, "extra_content"); signature.IsObject() {
		current.signature = signature.Raw
	}
	if arguments == "" {
		return
	}
	if current.arguments.String() == "{}" { // a placeholder for what now follows
		current.arguments.Reset()
	}
	current.arguments.WriteString(arguments)
	current.latest = arguments
}

// continued returns the call that a piece most likely belongs to, or nil.
func (c calls) continued(index, id, name string) *call {
	sameIndex := func(call *call) bool { return index == "" || call.index == index }
	for _, call := range slices.Backward(c) {
		if id != "" && call.id == id && (sameIndex(call) || name == "") {
			return call
		}
	}
	for _, call := range slices.Backward(c) {
		if sameIndex(call) {
			return call
		}
	}
	if id == "" && name == "" && len(c) > 0 {
		return c[len(c)-1]
	}
	return nil
}

// awaitsName reports whether a piece goes on with the name, which may be streamed like the arguments after it.
func (c *call) awaitsName(index, id, name string) bool {
	return name != "" && id == "" && c.id != "" && index != "" && index == c.index && c.arguments.Len() == 0
}

// endsAt reports whether a piece that seems to continue this call really starts the next.
func (c *call) endsAt(id, name, arguments string) bool {
	whole := func() bool { return isJSON(c.arguments.String()) }
	switch {
	case id != "" && c.id != "" && id != c.id:
		return name != "" || arguments == "" && whole()
	case name == "" || c.name == "":
		return false
	case name != c.name:
		return true
	case id == "" && c.id == "":
		return arguments != "" && whole()
	default:
		soFar := c.arguments.String()
		return strings.HasPrefix(arguments, "{") && arguments != soFar && soFar != "{}" && whole()
	}
}

// finish returns the calls, each with an id of its own.
func (c calls) finish() []history.Call {
	var all []history.Call
	for _, call := range c {
		id := call.id
		if id == "" || slices.ContainsFunc(all, func(other history.Call) bool { return other.ID == id }) {
			id = "call_" + rand.Text()
		}
		arguments := strings.TrimSpace(call.arguments.String())
		if !isJSON(arguments) && repeats(arguments, call.latest) {
			arguments = call.latest
		}
		all = append(all, history.Call{ID: id, Name: call.name, Arguments: cmp.Or(arguments, "{}")})
	}
	return all
}

// repeats reports whether the latest piece sends the arguments again from their start.
// A whole object that starts differently is a value inside them.
func repeats(arguments, latest string) bool {
	before := strings.TrimSuffix(arguments, latest)
	n := min(len(before), len(latest))
	return gjson.Parse(latest).IsObject() && isJSON(latest) && before[:n] == latest[:n]
}

// isJSON stands in for gjson.Valid, whose recursion has no limit.
func isJSON(text string) bool { return json.Valid([]byte(text)) }
