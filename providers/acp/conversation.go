package acp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/cut"
	"agentls/session/state"
)

// listener takes the updates that tell what was said and done.
type listener interface{ update(sdk.SessionUpdate) }

// conversation is a session as its agent knows it.
type conversation struct {
	process   *process
	sessionID string
	serves    func() bool // See config.Session.
	// looksUp tells whether it gets the tool lookup. That is settled once, as an agent lists its tools once.
	looksUp func() bool

	opened chan struct{} // Closed once the next fields are set.
	id     sdk.SessionId
	access access
	lost   error // Why the earlier conversation could not be resumed, so that this one is new.
	err    error
	closed chan struct{}

	// Guarded by the host's lock.
	resumes string // The id in the session's link, or "" while nothing has been said.
	users   int
	idle    *time.Timer
	retired bool

	known knownFiles

	// These belong to the turn that runs.
	limits string   // What it was last told of the sandbox.
	untold []string // What the sandbox has blocked, for the next prompt.

	mu       sync.Mutex
	listener listener // Nil between turns, so that a replay is not shown again.
	options  options
	commands []state.Choice
	cost     float64 // The agent's total so far.
	jobs     map[sdk.TerminalId]*job
}

func newConversation(p *process, sessionID, resume string, l listener) *conversation {
	return &conversation{
		process: p, sessionID: sessionID, id: sdk.SessionId(resume), resumes: resume, listener: l,
		opened: make(chan struct{}), closed: make(chan struct{}), jobs: map[sdk.TerminalId]*job{},
	}
}

// open loads the conversation, or else starts a new one.
func (c *conversation) open() (err error) {
	p := c.process
	<-p.ready
	if p.err != nil {
		return p.err
	}
	if p.can.McpCapabilities.Http && !p.remote {
		if c.access, err = p.host.bridge.grant(c); err != nil {
			return err
		}
	}
	if c.id != "" {
		c.lost = c.load()
		if c.lost == nil {
			return nil
		}
	}
	params := sdk.NewSessionRequest{Cwd: p.dir, McpServers: c.servers(), Meta: p.sessionMeta}
	offered, err := ask[offer](p.host.ctx, p, sdk.AgentMethodSessionNew, params)
	if err != nil {
		return err
	}
	c.id = offered.SessionID
	c.adopt(offered)
	p.routes.add(c.id, c)
	return nil
}

func (c *conversation) load() error {
	p := c.process
	switch {
	case !p.can.LoadSession:
		return fmt.Errorf("%s cannot load earlier conversations", p.label)
	case p.routes.find(c.id) != nil:
		return errors.New("the conversation is open in another session; /sessions lists them")
	}
	p.routes.add(c.id, c)
	offered, err := ask[offer](p.host.ctx, p, sdk.AgentMethodSessionLoad, c.loadRequest())
	if err != nil {
		p.routes.remove(c)
		return err
	}
	c.adopt(offered)
	return nil
}

func (c *conversation) loadRequest() sdk.LoadSessionRequest {
	p := c.process
	return sdk.LoadSessionRequest{SessionId: c.id, Cwd: p.dir, McpServers: c.servers(), Meta: p.sessionMeta}
}

func (c *conversation) servers() []sdk.McpServer {
	if c.access.name == "" {
		return []sdk.McpServer{}
	}
	return []sdk.McpServer{c.access.server()}
}

// cancel tells the agent to stop its work, or that of the subagent with this id.
func (c *conversation) cancel(id sdk.SessionId) {
	p := c.process
	// It fails only if the agent is gone.
	_ = p.conn.SendNotification(p.ctx, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: id})
}

// close frees what the agent and the host hold for the conversation.
func (c *conversation) close() {
	p := c.process
	p.host.bridge.revoke(c.access)
	p.routes.remove(c)
	c.mu.Lock()
	for _, j := range c.jobs {
		j.stop()
	}
	c.mu.Unlock()
	if c.err == nil && p.can.SessionCapabilities.Close != nil && p.ctx.Err() == nil {
		ctx, cancel := context.WithTimeout(p.ctx, p.host.timeouts.cancel)
		defer cancel()
		// At worst the agent keeps it until the process ends.
		_, _ = request[struct{}](ctx, p, sdk.AgentMethodSessionClose, sdk.CloseSessionRequest{SessionId: c.id})
	}
}

// listen replaces the listener, and returns the one before.
func (c *conversation) listen(l listener) (before listener) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, c.listener = c.listener, l
	return before
}

// exchange returns the turn that runs, or nil.
func (c *conversation) exchange() *exchange {
	c.mu.Lock()
	defer c.mu.Unlock()
	x, _ := c.listener.(*exchange)
	return x
}

// update keeps what describes the conversation, and passes every update to the listener.
func (c *conversation) update(u sdk.SessionUpdate) {
	c.mu.Lock()
	switch {
	case u.AvailableCommandsUpdate != nil:
		c.commands = commandChoices(u.AvailableCommandsUpdate.AvailableCommands)
	case u.ConfigOptionUpdate != nil:
		c.options.merge(u.ConfigOptionUpdate.ConfigOptions)
	case u.CurrentModeUpdate != nil:
		c.options.setCurrent(optionMode, string(u.CurrentModeUpdate.CurrentModeId))
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil && u.UsageUpdate.Cost.Currency == "USD":
		// The agent sends its total. The listener gets only what this update adds.
		total := u.UsageUpdate.Cost.Amount
		u.UsageUpdate.Cost.Amount = max(0, total-c.cost)
		c.cost = total
	}
	l := c.listener
	c.mu.Unlock()
	if l != nil {
		l.update(u)
	}
}

// updateSubagent passes on an update of a subagent's. The agent's own cost includes that one's.
func (c *conversation) updateSubagent(id sdk.SessionId, u sdk.SessionUpdate) {
	if x := c.exchange(); x != nil && u.UsageUpdate == nil {
		x.updateSubagent(id, u)
	}
}

func commandChoices(commands []sdk.AvailableCommand) []state.Choice {
	choices := []state.Choice{}
	for _, command := range commands {
		hint := ""
		if input := command.Input; input != nil && input.Unstructured != nil {
			hint = input.Unstructured.Hint
		}
		choices = append(choices, state.CommandChoice(command.Name, hint, cut.FirstLine(command.Description)))
	}
	return choices
}
