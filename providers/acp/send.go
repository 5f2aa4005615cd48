package acp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session/state"
)

var (
	errNotStopped = errors.New("the agent did not stop when it was told to; send a prompt to go on")
	// errUnsteered tells that it is not known what has come of a request to steer.
	errUnsteered = errors.New("the agent has not confirmed the steering")
)

// sendWithinBudget sends a prompt, if there is one, and waits for the subagents, with a pause at each limit.
// ACP cannot pause, so the agent is cancelled and prompted again.
func (x *exchange) sendWithinBudget(blocks []sdk.ContentBlock) error {
	const goOn = "You were paused at a limit, which the user has now raised. Go on with the task, if any is left."
	for {
		if err := x.turn.Budget.Await(x.ctx); err != nil {
			return err
		}
		spent := x.turn.Budget.Spent()
		ctx, release := x.within(spent)
		var err error
		if blocks != nil {
			err = x.send(ctx, blocks)
		}
		if err == nil {
			err = x.awaitSubagents(ctx)
		}
		release()
		if err != nil {
			x.stopSubagents()
		}
		if spent.Err() == nil || x.ctx.Err() != nil || errors.Is(err, errNotStopped) {
			return err
		}
		if err := x.conclude(false); err != nil {
			return err
		}
		if blocks, err = x.followUp(); err != nil {
			return err
		}
		blocks = append([]sdk.ContentBlock{sdk.TextBlock(goOn)}, blocks...)
	}
}

// send waits for the answer to a prompt, which holds all of the outbox. If ctx ends it tells the agent,
// and waits a little longer, so that the next prompt does not meet the end of this one.
func (x *exchange) send(ctx context.Context, blocks []sdk.ContentBlock) error {
	c, p := x.conversation, x.process
	if err := ctx.Err(); err != nil {
		return err
	}
	x.mu.Lock()
	prompted := x.messages
	x.outbox = outbox{injections: x.injections}
	x.begun, x.step = false, ""
	x.mu.Unlock()
	// Link before sending, so that no crash can have the prompt sent twice.
	if err := x.link(); err != nil {
		return err
	}

	wait, giveUp := context.WithCancel(p.host.ctx)
	defer giveUp()
	unhook := context.AfterFunc(ctx, func() { time.AfterFunc(p.host.timeouts.cancel, giveUp) })
	defer unhook()
	var reply sdk.PromptResponse
	var err error
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		params := sdk.PromptRequest{SessionId: c.id, Prompt: blocks}
		reply, err = request[sdk.PromptResponse](wait, p, sdk.AgentMethodSessionPrompt, params)
	}()
	steerErr := x.steerUntil(ctx, wait, answered)
	select {
	case <-answered:
	case <-ctx.Done(): // Not earlier, since Claude would work on steering that follows the cancel.
		go c.cancel(c.id) // If it has stopped reading, the timer gives up.
		<-answered
		x.dropSteering(wait)
	}
	if wait.Err() != nil {
		p.host.abandon(c)
		return errNotStopped
	}
	if err == nil {
		x.takeReply(reply)
	}
	err = x.outcome(err)

	x.mu.Lock()
	defer x.mu.Unlock()
	switch _, unread := errors.AsType[signedOut](err); {
	case p.forgetsUnanswered && len(x.said) == 0 && (err != nil || ctx.Err() != nil):
		x.messages, x.forgotten = prompted, true
	case unread:
		x.messages = slices.Concat(prompted, x.messages)
	case errors.Is(steerErr, errUnsteered):
		x.unanswered = true
		steerErr = nil
	case err == nil && reply.StopReason != sdk.StopReasonCancelled && !x.unanswered:
		x.confirm()
	}
	return errors.Join(err, steerErr, ctx.Err())
}

// steerUntil steers the agent until it has answered, ctx ends, or it takes no more. wait bounds each request.
func (x *exchange) steerUntil(ctx, wait context.Context, answered <-chan struct{}) error {
	// Steering would break off Claude's compaction.
	for more := !strings.HasPrefix(x.turn.PromptText(), "/compact"); more; {
		select {
		case <-answered:
			return nil
		case <-ctx.Done():
			return nil
		case <-x.wake:
		}
		var err error
		if more, err = x.steer(ctx, wait); err != nil {
			return err
		}
	}
	return nil
}

func (x *exchange) takeReply(reply sdk.PromptResponse) {
	p := x.process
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
}
