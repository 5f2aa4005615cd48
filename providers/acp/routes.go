package acp

import (
	"cmp"
	"maps"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
)

// maxEarly bounds the updates that wait for their conversation.
const maxEarly = 256

// routes leads a process's updates to its conversations.
type routes struct {
	mu   sync.Mutex
	open map[sdk.SessionId]*conversation
	// subagents leads the sessions of subagents to the conversations that started them.
	subagents map[sdk.SessionId]*conversation
	// early holds the latest updates for no conversation. Some follow the answer
	// to session/new so closely that its id is not yet known.
	early []sdk.SessionNotification
}

func (r *routes) add(id sdk.SessionId, c *conversation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == nil {
		r.open = map[sdk.SessionId]*conversation{}
		r.subagents = map[sdk.SessionId]*conversation{}
	}
	r.open[id] = c
	var others []sdk.SessionNotification
	for _, note := range r.early {
		if note.SessionId == id {
			c.update(note.Update)
		} else {
			others = append(others, note)
		}
	}
	r.early = others
}

func (r *routes) remove(c *conversation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	leadsThere := func(_ sdk.SessionId, to *conversation) bool { return to == c }
	maps.DeleteFunc(r.open, leadsThere)
	maps.DeleteFunc(r.subagents, leadsThere)
}

func (r *routes) find(id sdk.SessionId) *conversation {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.open[id], r.subagents[id])
}

func (r *routes) deliver(note sdk.SessionNotification) {
	r.mu.Lock()
	defer r.mu.Unlock()
	id, u := note.SessionId, note.Update
	if c := cmp.Or(r.open[id], r.subagents[id]); c != nil && u.SubagentUpdate != nil {
		r.subagents[u.SubagentUpdate.SessionId] = c
	}
	switch {
	case r.open[id] != nil:
		r.open[id].update(u)
	case r.subagents[id] != nil:
		r.subagents[id].updateSubagent(id, u)
	case u.AvailableCommandsUpdate != nil, u.ConfigOptionUpdate != nil:
		r.early = append(r.early[max(0, len(r.early)-maxEarly):], note)
	}
}
