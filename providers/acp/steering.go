package acp

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session/history"
)

const methodSteer = "_session/steering"

// outbox holds the user's messages that are in the history, and that the agent may lack. The exchange's lock guards it.
type outbox struct {
	messages []history.Message
	// injected counts the first of them, which the agent has accepted. It drops them if it is interrupted before
	// its model's next request.
	injected int
	// injections counts the requests to steer, so that a call can tell whether it began after the latest.
	injections int
	// unanswered tells that the agent has said and done nothing since that request.
	unanswered bool
	// forgotten tells that it lacks them all, whatever it may replay.
	forgotten bool
}

// confirm notes that the agent's model has had all that was injected.
func (o *outbox) confirm() {
	o.messages = o.messages[o.injected:]
	o.injected = 0
}

// nudge has the prompt that runs look at what waits.
func (x *exchange) nudge() {
	select {
	case x.wake <- struct{}{}:
	default:
	}
}

// setStep notes the call that the agent's model waits for, or none. It expects the lock.
func (x *exchange) setStep(id sdk.ToolCallId) {
	if x.step != "" && id == "" {
		x.nudge()
	}
	x.step = id
}

// holdSteering keeps steering back until release. Claude would keep it until its answer's end, and Codex drop it.
func (x *exchange) holdSteering() (release func()) {
	root := x.root()
	root.asking.Add(1)
	return func() {
		root.asking.Add(-1)
		root.nudge()
	}
}

// hasNews reports whether something waits that could steer the agent. It expects the lock.
func (x *exchange) hasNews() bool {
	return x.process.steers && (len(x.remarks) > 0 || len(x.messages) > x.injected || x.turn.SteeringWaits())
}

// collect moves the remarks and the steering prompts into the history and the outbox. It expects the lock.
func (x *exchange) collect(withPrompts bool) error {
	if err := x.recordSaid(); err != nil {
		return err
	}
	before := len(x.turn.History())
	defer func() { x.messages = append(x.messages, x.turn.History()[before:]...) }()
	if remarks := strings.Join(x.remarks, "\n\n"); remarks != "" {
		x.remarks = nil
		if err := x.turn.Record(history.Message{Role: history.RoleUser, Text: remarks}); err != nil {
			return err
		}
	}
	if !withPrompts {
		return nil
	}
	_, err := x.turn.Steer()
	return err
}

// steer gives the agent what waits, if it is between two steps. Until then the person can take a prompt back.
// It reports whether the agent takes more during this prompt. What it has not taken stays in the outbox.
func (x *exchange) steer(ctx, wait context.Context) (more bool, _ error) {
	x.mu.Lock()
	if due := ctx.Err() == nil && x.begun && x.step == "" && x.asking.Load() == 0 && x.hasNews(); !due {
		x.mu.Unlock()
		return true, nil
	}
	err := x.collect(true)
	fresh := slices.Clone(x.messages[x.injected:])
	if len(fresh) > 0 {
		x.injections++
		x.unanswered = true
	}
	x.mu.Unlock()
	if err != nil || len(fresh) == 0 {
		return err == nil, err
	}
	if err := x.link(); err != nil || ctx.Err() != nil {
		return false, err
	}

	reply, err := ask[struct{ Outcome string }](wait, x.process, methodSteer, map[string]any{
		"sessionId": x.conversation.id, "prompt": x.content(fresh...),
		// Without this, an agent whose turn has just ended starts another, of whose end it tells nobody.
		"_meta": map[string]any{"steering": map[string]string{"idleBehavior": "promptRequired"}},
	})
	slog.Debug("steered an agent", "agent", x.process.id, "outcome", reply.Outcome, "error", err)
	if reply.Outcome == "promptRequired" || reply.Outcome == "failed" {
		return false, nil
	}
	x.mu.Lock()
	x.injected += len(fresh)
	x.mu.Unlock()
	if reply.Outcome == "startedNewTurn" { // An older release. The next prompt goes on with that turn.
		x.conversation.cancel(x.conversation.id)
	}
	if reply.Outcome != "injected" {
		return false, errUnsteered
	}
	return true, nil
}

// dropSteering stops an agent that has been cancelled, and works on what it was steered with all the same.
// Claude does if both come at nearly the same time.
func (x *exchange) dropSteering(wait context.Context) {
	const pause = 100 * time.Millisecond
	for wait.Err() == nil && x.process.ctx.Err() == nil {
		x.mu.Lock()
		works := x.busy && x.injected > 0
		x.mu.Unlock()
		if !works {
			return
		}
		select {
		case <-x.wake:
		case <-time.After(pause):
			x.conversation.cancel(x.conversation.id)
		}
	}
}

// followUp returns the prompt that ends what the outbox holds, or nil if none is needed.
func (x *exchange) followUp() ([]sdk.ContentBlock, error) {
	x.mu.Lock()
	box, held := x.outbox, x.held()
	x.mu.Unlock()
	kept := 0
	switch {
	case box.injected == 0:
	case held: // A replay would hide what the subagents do meanwhile.
		if !box.unanswered {
			kept = box.injected
		}
	default:
		past := x.turn.History()
		before := past[:countThrough(past, box.messages[0].Parent)]
		kept = x.conversation.kept(x.ctx, before, box.messages[:box.injected])
		if err := x.conversation.applyOptions(x.ctx, x.turn); err != nil {
			return nil, err
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.messages, x.injected = box.messages[kept:], 0
	switch {
	case len(x.messages) > 0:
		return x.content(x.messages...), nil
	case kept > 0 && box.unanswered:
		return []sdk.ContentBlock{sdk.TextBlock(goOnPrompt)}, nil
	}
	return nil, nil
}
