package session

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"agentls/session/state"
)

func showUsage(call commandCall) (outcome, error) {
	call.mu.Lock()
	defer call.mu.Unlock()
	total := call.view.Session.Usage
	text := fmt.Sprintf("Last turn  %s\nSession    %s\nContext    %s tokens",
		spent(total, call.usageBefore), spent(total, state.Usage{}), humanize.Comma(total.ContextTokens))
	if total.ContextWindow > 0 {
		text += " of " + humanize.Comma(total.ContextWindow)
	}
	return outcome{notice: text}, nil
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
