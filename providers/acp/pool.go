package acp

import (
	"context"
	"sync"
	"time"

	"agentls/internal/base/bug"
	"agentls/session/config"
	"agentls/terminal"
)

// The host's lock guards who uses what: the pool's maps, and the fields of processes
// and conversations that say so. No function here waits while it holds the lock.

// acquire returns a session's conversation once it is open. The caller must release it.
// resume is the agent's id of the conversation to go on with, or "" for a new one.
func (a *agent) acquire(ctx context.Context, s config.Session, resume string, l listener) (*conversation, error) {
	c, err := a.reserve(s, resume, l)
	if err != nil {
		return nil, err
	}
	select {
	case <-c.opened:
		err = c.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		a.host.release(c)
		return nil, err
	}
	return c, nil
}

// reserve is acquire without the wait.
func (a *agent) reserve(s config.Session, resume string, l listener) (*conversation, error) {
	h := a.host
	h.mu.Lock()
	defer h.mu.Unlock()
	previous := h.conversations[s.ID()]
	if c := previous; c != nil && !c.retired && c.process == h.processes[a.key] && c.resumes == resume {
		c.users++
		c.idle.Stop()
		return c, nil
	}
	p, err := a.join()
	if err != nil {
		return nil, err
	}
	if previous != nil {
		// What it started under another mode or other rules must not run on.
		if previous.process != p && !previous.retired && previous.process.users == 1 {
			h.evict(previous.process)
		}
		h.retire(previous)
	}
	c := newConversation(p, s.ID(), resume, l)
	c.users = 1
	c.serves = s.Serves
	c.looksUp = sync.OnceValue(a.hasLanguageServers)
	c.idle = time.AfterFunc(h.timeouts.idle, func() { h.expire(c) })
	h.conversations[s.ID()] = c
	h.work.Go(func() { h.open(c, previous, s) })
	return c, nil
}

func (h *Host) open(c, previous *conversation, s config.Session) {
	defer close(c.opened)
	if previous != nil {
		<-previous.closed // An agent may refuse a conversation that is open elsewhere.
	}
	c.err = bug.Catch("opening a conversation", c.open)
	if c.err != nil {
		h.abandon(c)
		return
	}
	s.ShowModel(c.model())
	place := c.process.place
	if place.confined() {
		place.Detach() // The servers that it starts from now on are for the person.
	}
	context.AfterFunc(s.Context(), func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if place.confined() && place.Box.Shared != nil {
			h.evict(c.process) // Its network was the session's.
		}
		if c.resumes == "" && c.users == 0 {
			h.retire(c)
		}
	})
}

func (h *Host) release(c *conversation) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c.users--
	switch {
	case c.users > 0:
	case h.processes[c.process.key] != c.process:
		h.retire(c)
	default:
		c.idle.Reset(h.timeouts.idle)
	}
}

// bind notes that the session's link names the conversation from now on.
func (h *Host) bind(c *conversation) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c.resumes = string(c.id)
}

// current returns a session's conversation with this agent, if it has one.
func (a *agent) current(s config.Session) *conversation {
	a.host.mu.Lock()
	defer a.host.mu.Unlock()
	if c := a.host.conversations[s.ID()]; c != nil && c.process.id == a.id {
		return c
	}
	return nil
}

// expire closes an unused conversation, unless that would lose it or end a server that the agent has started.
func (h *Host) expire(c *conversation) {
	<-c.opened
	serves := c.serves()
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case c.users > 0 || c.err != nil || c.retired:
	case serves:
		c.idle.Reset(h.timeouts.idle)
	case c.resumes == "" || c.process.can.LoadSession:
		h.retire(c)
	}
}

// abandon gives up a conversation whose agent has failed it. The turns of other
// sessions go on in that process, but every next prompt gets a new one.
func (h *Host) abandon(c *conversation) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.evict(c.process)
	h.retire(c)
}

// retire closes a conversation in the background. It expects the lock.
func (h *Host) retire(c *conversation) {
	if c.retired {
		return
	}
	c.retired = true
	c.idle.Stop()
	if h.ctx.Err() != nil {
		close(c.closed)
		return
	}
	h.work.Go(func() {
		defer close(c.closed)
		<-c.opened
		c.close()
		h.leave(c.process)
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.conversations[c.sessionID] == c {
			delete(h.conversations, c.sessionID)
		}
	})
}

// join counts one more user of the agent's process, which it starts if none runs. It expects the lock.
func (a *agent) join() (*process, error) {
	h := a.host
	if h.ctx.Err() != nil {
		return nil, terminal.ErrClosed
	}
	p := h.processes[a.key]
	if p == nil {
		p = newProcess(h, a.launch, a.key)
		h.processes[a.key] = p
		h.work.Go(p.run)
	}
	p.users++
	if p.linger != nil {
		p.linger.Stop()
	}
	return p, nil
}

// leave undoes join. If that ends the process, it returns once the process is gone.
func (h *Host) leave(p *process) {
	h.mu.Lock()
	p.users--
	last := p.users == 0 && h.processes[p.key] != p
	if p.users == 0 && !last {
		p.linger = time.AfterFunc(h.timeouts.linger, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			if p.users == 0 {
				h.evict(p)
			}
		})
	}
	h.mu.Unlock()
	if last {
		p.stop()
		<-p.ended
	}
}

// evict takes a process out of the pool. It ends with its last user. It expects the lock.
func (h *Host) evict(p *process) {
	if h.processes[p.key] == p {
		delete(h.processes, p.key)
	}
	for _, c := range h.conversations {
		if c.process == p && c.users == 0 {
			h.retire(c)
		}
	}
	if p.users == 0 {
		p.stop()
	}
}
