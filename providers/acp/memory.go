package acp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
)

// An agent that was interrupted does not tell whether it has kept the user's last messages. Its replay does.

// countThrough counts the messages of a history up to the one with this id. It returns 0 if there is none.
func countThrough(past []history.Message, id int64) int {
	return 1 + slices.IndexFunc(past, func(m history.Message) bool { return m.ID == id })
}

// countKnown counts the messages of the history that the agent has.
func (c *conversation) countKnown(ctx context.Context, past []history.Message, link config.Link) int {
	known := countThrough(past, link.Head)
	if sent := countThrough(past, link.Sent); sent > known {
		known += c.kept(ctx, past[:known], past[known:sent])
	}
	return known
}

// kept counts the first of some messages that the agent has. before are those that it had already.
// If it cannot tell, that is none: hearing a message twice does less harm than never.
func (c *conversation) kept(ctx context.Context, before, doubted []history.Message) int {
	prompts := c.prompts(ctx)
	for _, m := range slices.Backward(before) {
		if m.Role == history.RoleUser {
			prompts = prompts[lastIndex(prompts, m)+1:] // The person may have written the same earlier.
			break
		}
	}
	count := 0
	for i, m := range doubted {
		switch at := slices.IndexFunc(prompts, func(prompt string) bool { return endsAlike(prompt, m) }); {
		case m.Role == history.RoleUser && at >= 0:
			prompts = prompts[at+1:]
			count = i + 1
		case m.Role == history.RoleAssistant && count == i && i > 0: // Its own answer to the one before.
			count++
		}
	}
	return count
}

func lastIndex(prompts []string, m history.Message) int {
	for i, prompt := range slices.Backward(prompts) {
		if endsAlike(prompt, m) {
			return i
		}
	}
	return -1
}

// endsAlike goes by the last line, which is the person's own. Agents rework the notes and attachments before it.
func endsAlike(prompt string, m history.Message) bool {
	return cut.LastLines(strings.TrimSpace(prompt), 1) == cut.LastLines(strings.TrimSpace(m.Text), 1)
}

// prompts has the agent replay the conversation, and returns the texts of the user's messages.
func (c *conversation) prompts(ctx context.Context) []string {
	if !c.process.can.LoadSession {
		return nil
	}
	var heard promptTexts
	defer c.listen(c.listen(&heard))
	if offered, err := ask[offer](ctx, c.process, sdk.AgentMethodSessionLoad, c.loadRequest()); err == nil {
		c.adopt(offered)
	}
	return guarded.Get(&heard.texts, func(texts *[]string) []string { return *texts })
}

type promptTexts struct{ texts guarded.Value[[]string] }

func (p *promptTexts) update(u sdk.SessionUpdate) {
	if piece := pieceOf(u); piece.kind == state.ItemUser {
		p.texts.With(func(texts *[]string) { *texts = append(*texts, piece.text) })
	}
}
