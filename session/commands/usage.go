package commands

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"agentls/session/notice"
	"agentls/session/state"
)

func showUsage(c call) (outcome, error) {
	total := c.session.Info().Usage
	return outcome{Notice: notice.Table(
		[]string{"Last turn", spent(total, c.session.UsageBefore())},
		[]string{"Session", spent(total, state.Usage{})},
		[]string{"Context", contextUsed(total)},
	)}, nil
}

func contextUsed(usage state.Usage) string {
	if usage.ContextTokens == 0 {
		return "not known until a reply tells it"
	}
	text := humanize.Comma(usage.ContextTokens) + " tokens"
	if usage.ContextWindow > 0 {
		text += " of " + humanize.Comma(usage.ContextWindow)
	}
	return text
}

// spent describes what was consumed between two readings.
func spent(now, before state.Usage) string {
	text := fmt.Sprintf("%s tokens in (%s cached), %s out", humanize.Comma(now.InputTokens-before.InputTokens),
		humanize.Comma(now.CachedTokens-before.CachedTokens), humanize.Comma(now.OutputTokens-before.OutputTokens))
	if cost := now.Cost - before.Cost; cost > 0 {
		text += fmt.Sprintf(", $%.4f", cost)
	}
	return text
}
