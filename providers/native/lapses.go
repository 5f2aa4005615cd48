package native

import (
	"strings"

	"agentls/providers/model"
	"agentls/providers/native/tools"
)

// A lapse is a reply that is no answer and has no call that can run.
type lapse struct {
	// notice is for the person and note for the model. The turn fails with cause if the model keeps at it.
	notice, note, cause string
}

var (
	flawedCalls = lapse{cause: "The model keeps sending tool calls that are cut off or malformed"}
	withheld    = lapse{
		notice: "The provider could not read the model's tool call. Asking again.",
		note:   "Your tool call was malformed, so nothing ran. Make it again, in a smaller step if it was long.",
		cause:  flawedCalls.cause,
	}
	written = lapse{
		notice: "The model wrote a tool call as text, so nothing ran. Asking again.",
		note: "You wrote a tool call as text, so nothing ran. Make a real call. " +
			"If you only meant to show one, say so and put it in a code fence.",
		cause: "The model keeps writing tool calls as text, which its server may be unable to parse",
	}
	empty = lapse{
		notice: "The model's reply was empty. Asking again.",
		note:   "Your reply was empty. Go on with the task, or give your answer if it is done.",
		cause:  "The model keeps sending empty replies",
	}
	cutOff = lapse{
		notice: "The reply reached the model's output limit before it said anything. Asking again.",
		note:   "Your reply reached the output limit before any answer or call. Think less, and take a smaller step.",
		cause:  "The model keeps reaching its output limit before it answers",
	}
)

// lapseOf returns the lapse of a reply without calls, or nil for an answer.
func lapseOf(all []tools.Tool, reply model.Reply) *lapse {
	switch blank := strings.TrimSpace(reply.Message.Text) == ""; {
	case reply.Malformed:
		return &withheld
	case blank && reply.Truncated:
		return &cutOff
	case blank:
		return &empty
	case tools.IsWritten(all, reply.Message.Text):
		return &written
	}
	return nil
}

func (l *lapse) fault() error {
	return &model.Fault{Cause: l.cause, Advice: "Ask for a smaller step, or pick another model with /model."}
}
