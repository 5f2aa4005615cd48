package acp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
)

// exchange is one turn of a conversation: it sends the prompt, and shows what comes of it.
type exchange struct {
	conversation *conversation
	process      *process
	turn         *session.Turn
	turnCtx      context.Context // It ends if the turn is cancelled, and otherwise outlives it.
	ctx          context.Context // It ends with the exchange.
	end          context.CancelFunc

	// parent is set for a subagent's work. That sends no prompt, and shares its parent's lock.
	parent *exchange
	known  *knownFiles
	// wake tells the prompt that runs that steering may be due, or that a subagent has ended.
	wake chan struct{}
	// asking counts the open requests for permission.
	asking atomic.Int32

	mu *sync.Mutex
	writing
	outbox
	signalled
	calls     map[sdk.ToolCallId]*call
	plan      []state.PlanStep
	subagents map[sdk.SessionId]*subagent
	// cwd is where a subagent's commands run, if not in the session's folder.
	cwd string
	// begun tells that the agent has taken the prompt up, and step is the call that its model waits for.
	begun bool
	step  sdk.ToolCallId
	// allowed are the actions that the agent was permitted, and may now ask us to carry out.
	allowed map[policy.Action]bool
	// blockedLines are the command lines that the sandbox has made fail.
	blockedLines map[string]bool
	// unsaved is the text of each buffer that the agent has read.
	unsaved map[string][]byte
	// remarks are what the person wrote with their answers, for which ACP has no field.
	remarks []string
	// explained are the refusals that the agent has been told of.
	explained map[string]bool
	// blocked is what the sandbox kept from the latest call.
	blocked string
}

func newExchange(ctx context.Context, c *conversation, turn *session.Turn) *exchange {
	x := &exchange{
		conversation: c, process: c.process, turn: turn, turnCtx: ctx,
		calls: map[sdk.ToolCallId]*call{}, allowed: map[policy.Action]bool{}, blockedLines: map[string]bool{},
		unsaved: map[string][]byte{}, explained: map[string]bool{},
		mu: &sync.Mutex{}, known: &c.known, wake: make(chan struct{}, 1), subagents: map[sdk.SessionId]*subagent{},
	}
	x.ctx, x.end = context.WithCancel(ctx)
	return x
}

// within returns a context that ends with the other one or with the exchange.
func (x *exchange) within(other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(x.ctx)
	unhook := context.AfterFunc(other, cancel)
	return ctx, func() {
		unhook()
		cancel()
	}
}

// run answers a prompt. unseen is the part of the history that the agent lacks.
func (x *exchange) run(unseen []history.Message) error {
	defer x.end()
	defer x.process.place.setWorking(false)
	x.conversation.listen(x)
	defer x.conversation.listen(nil)
	defer x.stopSubagents()
	x.turn.WatchSteering(x.wake)
	blocks := x.prompt(unseen)
	x.mu.Lock()
	x.messages = slices.Clone(unseen)
	x.mu.Unlock()
	for {
		err := x.sendWithinBudget(blocks)
		if err == nil {
			x.remarkErrors()
		}
		if err = errors.Join(err, x.conclude(err == nil), x.link()); err != nil {
			return err
		}
		if blocks, err = x.followUp(); err != nil {
			return err
		}
		if blocks == nil && !x.isHeld() {
			return x.link()
		}
	}
}

// link notes how much of the history the agent knows: all of it, but for what the outbox holds.
func (x *exchange) link() error {
	past := x.turn.History()
	head, sent := past[len(past)-1].ID, int64(0)
	x.mu.Lock()
	if len(x.messages) > 0 {
		head, sent = x.messages[0].Parent, head
	}
	if x.forgotten {
		sent = 0
	}
	x.mu.Unlock()
	x.process.host.bind(x.conversation)
	return x.turn.Session.Relink(func(link *config.Link) {
		link.ID, link.Head, link.Sent = string(x.conversation.id), head, sent
	})
}

// conclude records what the agent has said, and what it has yet to hear. goesOn tells that it may be prompted again.
func (x *exchange) conclude(goesOn bool) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if goesOn {
		x.explainBlocked()
	}
	x.keepBlocked()
	// Where no subagent holds the turn open, a steering prompt that comes this late gets the next one.
	return x.collect(goesOn && x.process.steers && x.held())
}

// remark adds something to tell the agent. A client cannot write to a subagent, so its parent is told.
// It expects the lock.
func (x *exchange) remark(text string) {
	root := x.root()
	if x != root {
		text = "For one of your subagents: " + text
	}
	root.remarks = append(root.remarks, text)
	root.nudge()
}

// recordSaid adds what the agent has said and done to the history. It expects the lock.
func (x *exchange) recordSaid() error {
	x.closeStream()
	said := strings.TrimSpace(string(x.said))
	x.said = nil
	if said == "" {
		return nil
	}
	return x.turn.Record(history.Message{Role: history.RoleAssistant, Text: said})
}
