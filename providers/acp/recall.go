package acp

import (
	"context"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/dustin/go-humanize"

	"agentls/internal/base/cut"
	"agentls/session/config"
	"agentls/session/label"
	"agentls/session/state"
)

const maxConversations = 200

// Conversations implements session.HostedAgent.
func (a *agent) Conversations(ctx context.Context, config config.Config) (choices []state.Choice, err error) {
	err = a.with(ctx, config.Session, func(c *conversation) error {
		if c.process.can.SessionCapabilities.List == nil {
			return nil
		}
		params := sdk.ListSessionsRequest{Cwd: &a.dir}
		for {
			page, err := ask[sdk.ListSessionsResponse](ctx, c.process, sdk.AgentMethodSessionList, params)
			for _, info := range page.Sessions {
				title := cut.FirstLine(orZero(info.Title))
				if title != "" && info.SessionId != c.id {
					detail := age(orZero(info.UpdatedAt))
					choices = append(choices, state.Choice{Text: string(info.SessionId), Label: title, Detail: detail})
				}
			}
			params.Cursor = page.NextCursor
			if orZero(params.Cursor) == "" || len(page.Sessions) == 0 || len(choices) >= maxConversations {
				return err
			}
		}
	})
	return choices, err
}

func age(timestamp string) string {
	when, err := time.Parse(time.RFC3339, timestamp)
	if err != nil {
		return ""
	}
	return humanize.Time(when)
}

// Recall implements session.HostedAgent.
func (a *agent) Recall(ctx context.Context, config config.Config) ([]state.Item, error) {
	past := &replay{calls: map[sdk.ToolCallId]int{}}
	c, err := a.acquire(ctx, config.Session, config.Session.Link().ID, past)
	if err != nil {
		return nil, err
	}
	defer a.host.release(c)
	c.listen(nil)
	return past.transcript(), c.lost
}

// replay gathers what an agent tells again as it loads a conversation.
type replay struct {
	mu      sync.Mutex
	entries []*replayed
	calls   map[sdk.ToolCallId]int
}

type replayed struct {
	kind state.ItemKind
	text strings.Builder
	call report
}

func (r *replay) update(u sdk.SessionUpdate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if change, ok := callChange(u); ok {
		if _, seen := r.calls[change.ToolCallId]; !seen {
			r.calls[change.ToolCallId] = len(r.entries)
			r.entries = append(r.entries, &replayed{kind: state.ItemTool})
		}
		r.entries[r.calls[change.ToolCallId]].call.merge(change)
	} else if s := u.SubagentUpdate; s != nil {
		id := sdk.ToolCallId(s.SessionId)
		if _, seen := r.calls[id]; !seen {
			r.calls[id] = len(r.entries)
			r.entries = append(r.entries, &replayed{kind: state.ItemTool, call: report{name: "task"}})
		}
		patch(&r.entries[r.calls[id]].call.title, s.Title)
	} else if piece := pieceOf(u); piece.text != "" {
		if len(r.entries) == 0 || r.entries[len(r.entries)-1].kind != piece.kind {
			r.entries = append(r.entries, &replayed{kind: piece.kind})
		}
		r.entries[len(r.entries)-1].text.WriteString(piece.text)
	}
}

func (r *replay) transcript() (items []state.Item) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range r.entries {
		item := state.Item{Kind: entry.kind, Text: entry.text.String(), Status: state.ItemDone}
		if entry.kind == state.ItemTool {
			item.Tool = new(entry.call.shownAs(""))
			item.Tool.Label = label.Of(*item.Tool)
			item.Text = entry.call.output()
			if entry.call.status == sdk.ToolCallStatusFailed {
				item.Status = state.ItemFailed
			}
		}
		items = append(items, item)
	}
	return items
}
