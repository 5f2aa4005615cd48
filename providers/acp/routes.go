package acp

import (
	"sync"

	sdk "github.com/coder/acp-go-sdk"
)

// maxEarly bounds the updates that wait for their conversation.
const maxEarly = 256

// routes leads a process's updates to its conversations.
type routes struct {
	mu   sync.Mutex
	open map[sdk.SessionId]*conversation
	// early holds the latest updates for no conversation. Some follow the answer
	// to session/new so closely that its id is not yet known.
	early []sdk.SessionNotification
}

func (r *routes) add(id sdk.SessionId, c *conversation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open == nil {
		r.open = map[sdk.SessionId]*conversation{}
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

func (r *routes) remove(id sdk.SessionId, c *conversation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.open[id] == c {
		delete(r.open, id)
	}
}

func (r *routes) find(id sdk.SessionId) *conversation {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.open[id]
}

func (r *routes) deliver(note sdk.SessionNotification) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.open[note.SessionId]; c != nil {
		c.update(note.Update)
	} else if u := note.Update; u.AvailableCommandsUpdate != nil || u.ConfigOptionUpdate != nil {
		r.early = append(r.early[max(0, len(r.early)-maxEarly):], note)
	}
}
