package editor

import (
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/conc"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentls/internal/base/bug"
	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/internal/base/wake"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/commands"
	"agentls/session/state"
)

// Actions gives an editor the agent through code actions and their commands.
// They go to the session that the connection attached last, which its client
// shows. An editor that has attached none gets a session of its own, and is told
// how each of its turns goes.
type Actions struct {
	editor    *Editor
	sessions  *session.Manager
	input     commands.Commands
	client    *client.Client
	create    func() (*session.Session, error)
	ctx       context.Context // Ends with Close.
	stop      context.CancelFunc
	work      conc.WaitGroup
	published published

	mu        sync.Mutex
	attached  []string // Oldest first.
	attaches  bool     // Set once the client has attached to a session.
	own       string
	followers []*follower
	shownDir  string // Holds the replies and diffs that were opened as documents.
}

// NewActions returns an editor's actions. They call create for a session of their own.
func NewActions(
	e *Editor, sessions *session.Manager, input commands.Commands,
	client *client.Client, create func() (*session.Session, error),
) *Actions {
	c := &Actions{editor: e, sessions: sessions, input: input, client: client, create: create}
	c.published.woken = wake.NewSignal()
	c.ctx, c.stop = context.WithCancel(context.Background())
	return c
}

// SetAttached notes that the client has attached to a session, or detached.
func (c *Actions) SetAttached(sessionID string, attached bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.attached = slices.DeleteFunc(c.attached, func(id string) bool { return id == sessionID })
	if attached {
		c.attached = append(c.attached, sessionID)
		c.attaches = true
	}
	c.published.woken.Raise()
}

// Close stops following turns, which go on.
func (c *Actions) Close() {
	c.mu.Lock() // So that no follower starts after this.
	c.stop()
	c.mu.Unlock()
	c.work.Wait()
	c.removeShown()
}

// Started is the result of a command that sends a prompt.
type Started struct {
	SessionID string `json:"sessionId"`
	ItemID    string `json:"itemId"`
}

// Execute runs a command. It does not wait for a turn, because editors give up on a request within seconds.
func (c *Actions) Execute(ctx context.Context, params *protocol.ExecuteCommandParams) (*Started, error) {
	arg, err := argumentOf(params)
	if err != nil {
		return nil, err
	}
	switch params.Command {
	case commandShow:
		jsonrpc2.Async(ctx)
		return nil, c.showApproval(arg.ApprovalID)
	case commandKeep, commandDrop, commandSend:
		return c.onFinding(params.Command, arg)
	}
	s, shown, err := c.session()
	if err != nil {
		return nil, err
	}
	defer s.Release()
	switch params.Command {
	case commandStop:
		s.Stop()
		return nil, nil
	case commandRespond:
		return nil, s.Respond(arg.ApprovalID, state.Answer{OptionID: arg.OptionID})
	}
	prompt, err := c.prompt(params.Command, arg, s.Info())
	if err != nil {
		return nil, err
	}
	if !shown {
		return c.sendAndFollow(s, prompt, params.Command == commandExplain || params.Command == commandAsk)
	}
	sent, err := c.input.Send(s, c.client, prompt)
	return &Started{SessionID: s.ID(), ItemID: sent.ItemID}, err
}

// argumentOf checks a command, and returns its argument. A string stands for the argument's text.
func argumentOf(params *protocol.ExecuteCommandParams) (arg argument, err error) {
	name, known := params.Command, commandNames()
	if !slices.Contains(known, name) {
		return arg, problem.UnknownCommand.Errorf("there is no command %q; the commands are %q", name, known)
	}
	if len(params.Arguments) == 0 {
		return arg, nil
	}
	if raw := params.Arguments[0]; rpc.Unmarshal(raw, &arg.Text) != nil && rpc.Unmarshal(raw, &arg) != nil {
		const want = "a string, or an object with uri, range and text"
		return arg, problem.InvalidParams.Errorf("the argument of %s must be %s", name, want)
	}
	return arg, nil
}

// session returns the session that commands go to, and whether the client shows it.
func (c *Actions) session() (s *session.Session, shown bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n := len(c.attached); n > 0 {
		s, err = c.sessions.Acquire(c.attached[n-1])
		return s, true, err
	}
	if c.own != "" {
		s, err = c.sessions.Acquire(c.own)
		if !problem.Is(err, problem.SessionNotFound) {
			return s, false, err
		}
	}
	s, err = c.create()
	if err == nil {
		c.own = s.ID()
	}
	return s, false, err
}

func (c *Actions) sendAndFollow(s *session.Session, prompt session.Prompt, forReading bool) (*Started, error) {
	f := &follower{Actions: c, session: s, forReading: forReading, woken: wake.NewSignal()}
	subscription, snapshot, err := s.Attach(c.client, 1, f.woken.Raise)
	if err != nil {
		return nil, err
	}
	sent, err := c.input.Send(s, c.client, prompt)

	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil || c.ctx.Err() != nil {
		subscription.Close()
		return nil, err
	}
	if sent.SwitchTo != "" {
		c.own = sent.SwitchTo
	}
	f.view, f.promptID = snapshot, sent.ItemID
	c.followers = append(c.followers, f)
	c.work.Go(func() {
		defer subscription.Close()
		defer c.publish() // That keeps the session open if a review has left findings.
		if err := bug.Contain("following a turn", func() { f.run(subscription, prompt.Text) }); err != nil {
			f.showMessage(protocol.MessageTypeError, err.Error())
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.followers = slices.DeleteFunc(c.followers, func(other *follower) bool { return other == f })
	})
	return &Started{SessionID: s.ID(), ItemID: sent.ItemID}, nil
}

// CancelProgress stops the turn whose progress the person has cancelled.
func (c *Actions) CancelProgress(token protocol.ProgressToken) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.followers {
		if token == f.token() && len(f.session.TakeBack(f.promptID).Prompts) == 0 {
			f.session.Stop()
		}
	}
}
