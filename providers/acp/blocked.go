package acp

import (
	"slices"
	"strings"
)

// ACP lets us add nothing to the result of an agent's own tool. So its model hears of the sandbox in prompts.

// maxUntold bounds how many reports wait for the next prompt.
const maxUntold = 5

// sandboxNews returns the limits if they have changed, and what they have blocked since the last prompt.
func (x *exchange) sandboxNews() string {
	c := x.conversation
	news := c.untold
	c.untold = nil
	if limits := x.process.place.limits(c.access.name); limits != c.limits {
		c.limits = limits
		news = append([]string{limits}, news...)
	}
	if len(news) == 0 {
		return ""
	}
	return "<sandbox>" + strings.Join(news, "\n") + "</sandbox>\n\n"
}

// noteBlocked records what the sandbox kept from a call that has ended. It expects the lock.
func (x *exchange) noteBlocked(call *call, output string) {
	place := x.process.place
	if !place.confined() {
		return
	}
	// The agent went on by itself after the previous blocked call, so that report can wait for the next prompt.
	x.keepBlocked()
	if call.command() == "" || !place.Tight {
		output = "" // A file's text proves nothing, and nor does a refused connection on the person's own network.
	}
	x.blocked = place.Report(output, "")
}

// keepBlocked leaves the latest call's report for the next prompt. It expects the lock.
func (x *exchange) keepBlocked() {
	c := x.conversation
	if x.blocked != "" && len(c.untold) < maxUntold && !slices.Contains(c.untold, x.blocked) {
		c.untold = append(c.untold, x.blocked)
	}
	x.blocked = ""
}

// explainBlocked prompts an agent that stopped right after a blocked call to go on. It expects the lock.
func (x *exchange) explainBlocked() {
	if x.blocked != "" && x.ctx.Err() == nil {
		report := "<sandbox>" + x.blocked + " " + x.conversation.limits + "</sandbox>"
		x.explain(report + "\nGo on with the task, if any is left.")
	}
	x.blocked = ""
}
