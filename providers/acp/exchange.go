package acp

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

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

	mu     sync.Mutex
	stream *session.Stream
	kind   state.ItemKind  // Of stream.
	said   strings.Builder // For the history, from which another agent may go on.
	calls  map[sdk.ToolCallId]*call
	plan   []state.PlanStep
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

// run answers a prompt. unseen is the part of the history that the agent lacks, and ends with that prompt.
func (x *exchange) run(unseen []history.Message) error {
	defer x.end()
	defer x.process.place.setWorking(false)
	x.conversation.listen(x)
	defer x.conversation.listen(nil)
	x.learnShown(unseen[len(unseen)-1].Seen)
	blocks := x.prompt(unseen)
	for {
		// Link before sending, so that no crash can have the prompt sent twice.
		if err := x.link(); err != nil {
			return err
		}
		err := x.sendWithinBudget(blocks)
		remarks, recordErr := x.conclude()
		if err = errors.Join(err, recordErr, x.link()); err != nil || remarks == "" {
			return err
		}
		if err := x.turn.Record(history.Message{Role: history.RoleUser, Text: remarks}); err != nil {
			return err
		}
		blocks = []sdk.ContentBlock{sdk.TextBlock(remarks)}
	}
}

// link notes that the agent knows the whole history.
func (x *exchange) link() error {
	past := x.turn.History()
	x.process.host.bind(x.conversation)
	return x.turn.Session.Relink(func(link *config.Link) {
		link.ID = string(x.conversation.id)
		link.Head = past[len(past)-1].ID
	})
}

// sendWithinBudget is send with a pause at each limit. ACP cannot pause, so the agent is cancelled and prompted again.
func (x *exchange) sendWithinBudget(blocks []sdk.ContentBlock) error {
	const goOn = "You were paused at a limit, which the user has now raised. Go on with the task, if any is left."
	for {
		if err := x.turn.Budget.Await(x.ctx); err != nil {
			return err
		}
		spent := x.turn.Budget.Spent()
		ctx, release := x.within(spent)
		err := x.send(ctx, blocks)
		release()
		if spent.Err() == nil || x.ctx.Err() != nil || errors.Is(err, errNotStopped) {
			return err
		}
		x.mu.Lock()
		x.closeStream()
		x.mu.Unlock()
		blocks = []sdk.ContentBlock{sdk.TextBlock(goOn)}
	}
}

var errNotStopped = errors.New("the agent did not stop when it was told to; send a prompt to go on")

// send waits for the answer to a prompt. If ctx ends it tells the agent,
// and waits a little longer, so that the next prompt does not meet the end of this one.
func (x *exchange) send(ctx context.Context, blocks []sdk.ContentBlock) error {
	c, p := x.conversation, x.process
	if err := ctx.Err(); err != nil {
		return err
	}
	wait, giveUp := context.WithCancel(p.host.ctx)
	defer giveUp()
	unhook := context.AfterFunc(ctx, func() {
		time.AfterFunc(p.host.timeouts.cancel, giveUp)
		// If this fails, the timer gives up.
		_ = p.conn.SendNotification(wait, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: c.id})
	})
	defer unhook()
	params := sdk.PromptRequest{SessionId: c.id, Prompt: blocks}
	reply, err := request[sdk.PromptResponse](wait, p, sdk.AgentMethodSessionPrompt, params)
	if wait.Err() != nil {
		p.host.abandon(c)
		return errNotStopped
	}
	if err != nil {
		return err
	}
	p.answered.Store(true)
	p.child.SpareDaemons()
	if u := reply.Usage; u != nil {
		// Agents differ in whether input includes what was cached, but not in the total.
		output := u.OutputTokens + orZero(u.ThoughtTokens)
		input := max(u.InputTokens, u.TotalTokens-output)
		x.turn.AddUsage(state.Usage{InputTokens: input, CachedTokens: orZero(u.CachedReadTokens), OutputTokens: output})
	}
	switch reply.StopReason {
	case sdk.StopReasonMaxTokens, sdk.StopReasonMaxTurnRequests:
		x.turn.Notice(p.label + ` reached its limit for one turn. Send "continue" for the rest.`)
	case sdk.StopReasonRefusal:
		x.turn.Notice(p.label + " refused to go on.")
	}
	return ctx.Err()
}

// conclude records what the agent has said, and returns the remarks that it has yet to hear.
func (x *exchange) conclude() (remarks string, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if said := strings.TrimSpace(x.said.String()); said != "" {
		err = x.turn.Record(history.Message{Role: history.RoleAssistant, Text: said})
	}
	x.said.Reset()
	x.explainBlocked()
	remarks = strings.Join(x.remarks, "\n\n")
	x.remarks = nil
	if remarks != "" {
		x.closeStream()
	}
	return remarks, err
}
