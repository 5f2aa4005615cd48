package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/cut"
	"agentls/session"
	"agentls/session/state"
)

// subagent is one of the agent's, on one task. It shows as a call, and its work in a child session.
// The exchange's lock guards it.
type subagent struct {
	id         sdk.SessionId
	title, cwd string
	run        *session.ToolRun
	child      *session.Subagent
	work       *exchange
	// started is false while it has only been sent a message, which need not set it to work.
	started bool
}

// root returns the exchange of the turn that the person follows.
func (x *exchange) root() *exchange { return cmp.Or(x.parent, x) }

// of returns the exchange of the subagent with this id while that works, and otherwise x.
func (x *exchange) of(id sdk.SessionId) *exchange {
	x.mu.Lock()
	defer x.mu.Unlock()
	if s := x.subagents[id]; s != nil && s.work != nil {
		return s.work
	}
	return x
}

// updateSubagent shows an update in the session of one of the agent's subagents.
func (x *exchange) updateSubagent(id sdk.SessionId, u sdk.SessionUpdate) {
	if work := x.of(id); work != x {
		work.update(u)
	} else if u.SubagentUpdate != nil { // Its own subagents may outlast it.
		x.update(u)
	}
}

// followSubagent takes the news of a subagent. Those of subagents show beside the agent's own. It expects the lock.
func (x *exchange) followSubagent(u *sdk.SessionSubagentUpdate) {
	s := x.subagent(u.SessionId)
	patch(&s.title, u.Title)
	if !u.Cwd.IsUnset() {
		s.cwd = orZero(u.Cwd.Ptr())
	}
	switch now, told := u.State.Value(); {
	case !told:
	case now.Running != nil, now.RequiresAction != nil:
		x.openSubagent(s)
		s.started = true
	case now.Idle == nil:
		x.closeSubagent(s, errors.New(x.process.label+" has lost track of the subagent"))
	case now.Idle.Cancelled != nil:
		x.closeSubagent(s, context.Canceled)
	case now.Idle.Error != nil:
		cause := cmp.Or(orZero(now.Idle.Error.Error).Message, "it gave no cause")
		x.closeSubagent(s, errors.New("The subagent failed: "+x.process.redact(cause)))
	default:
		x.closeSubagent(s, nil)
	}
	if s.work != nil {
		s.work.cwd = s.cwd
		s.run.Describe(func(tool *state.Tool) { tool.Title = s.title })
	}
}

func (x *exchange) subagent(id sdk.SessionId) *subagent {
	if x.subagents[id] == nil {
		x.subagents[id] = &subagent{id: id}
	}
	return x.subagents[id]
}

// followMessage takes a message between the agent and a subagent, which each side's session is told of.
// It expects the lock.
func (x *exchange) followMessage(m *sdk.SessionUpdateSessionMessage) {
	blocks, _ := m.Content.Value()
	var texts []string
	for _, block := range blocks {
		texts = append(texts, blockText(block))
	}
	text := strings.Join(texts, "\n")
	root := x.root()
	recipient, _ := m.RecipientSessionId.Value()
	switch s := root.subagents[recipient]; {
	case text == "":
	case s == nil && x.parent != nil && recipient == x.conversation.id: // A report that is not its last reply.
		x.write(piece{kind: state.ItemAssistant, text: text, message: m.MessageId})
	case s == nil:
	case s.work == x:
		x.closeStream()
		if err := errors.Join(x.recordSaid(), s.child.Prompt(text)); err != nil {
			root.turn.Notice(err.Error())
		}
	default: // Codex may end its prompt before it tells that the subagent runs.
		s.title = cmp.Or(s.title, cut.Headline(text))
		root.openSubagent(s)
	}
}

// openSubagent shows that a subagent works. It expects the lock.
func (x *exchange) openSubagent(s *subagent) {
	if s.run != nil {
		return
	}
	x.closeStream()
	x.unanswered = false
	s.run = x.turn.StartTool(state.Tool{Name: "task", Kind: state.ToolOther, Title: s.title})
	child, err := s.run.ShowSubagent(func() { x.conversation.cancel(s.id) })
	if err != nil { // Its requests pass the gate all the same.
		s.run.Output("Its work cannot be shown: " + err.Error())
		return
	}
	s.child = child
	s.work = newExchange(x.ctx, x.conversation, child.Turn)
	s.work.parent, s.work.mu, s.work.turnCtx = x, x.mu, x.turnCtx
	s.work.known = &knownFiles{} // It has a context of its own.
}

// closeSubagent shows that a subagent's work has ended. It expects the lock.
func (x *exchange) closeSubagent(s *subagent, err error) {
	if s.run == nil {
		return
	}
	report := ""
	if work := s.work; work != nil {
		work.end()
		err = errors.Join(err, work.recordSaid())
		report = work.answer
		work.keepBlocked()
		s.child.End(err)
	}
	status := state.ItemDone
	switch {
	case errors.Is(err, context.Canceled):
		status = state.ItemCancelled
	case err != nil:
		status, report = state.ItemFailed, err.Error()
	}
	s.run.Finish(status, report)
	x.closeStream()
	x.said = fmt.Appendf(x.said, "\n[task %s: %s]\n%s\n", s.title, status, head(report, maxHandoverTool))
	*s = subagent{id: s.id, title: s.title, cwd: s.cwd}
	x.nudge()
}

// working returns the subagents that have not ended. It expects the lock.
func (x *exchange) working() []*subagent {
	return slices.DeleteFunc(slices.Collect(maps.Values(x.subagents)), func(s *subagent) bool { return s.run == nil })
}

// held reports whether a subagent works, or the agent on the report of one. It expects the lock.
func (x *exchange) held() bool { return len(x.working()) > 0 || x.busy && len(x.subagents) > 0 }

func (x *exchange) isHeld() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.held()
}

// awaitSubagents keeps the turn open for those that outlive the prompt, since only in a turn can they ask
// and be undone. It returns early if there is something to tell the agent.
func (x *exchange) awaitSubagents(ctx context.Context) error {
	p := x.process
	for overdue := time.After(p.host.timeouts.cancel); ; {
		x.mu.Lock()
		over := !x.held() || len(x.messages) > 0 || x.hasNews()
		if !x.busy && !over {
			x.closeStream()
		}
		x.mu.Unlock()
		if over {
			return x.outcome(nil)
		}
		select {
		case <-x.wake:
		case <-overdue:
			x.closeSubagents(nil, func(s *subagent) bool { return !s.started })
			overdue = time.After(p.host.timeouts.cancel)
		case <-p.ended:
			return p.stopped()
		case <-ctx.Done():
			x.conversation.cancel(x.conversation.id)
			return ctx.Err()
		}
	}
}

// stopSubagents ends those that still work, so that none goes on where nobody sees it.
func (x *exchange) stopSubagents() {
	x.closeSubagents(context.Canceled, func(s *subagent) bool {
		go x.conversation.cancel(s.id) // The agent may have stopped reading.
		return true
	})
}

func (x *exchange) closeSubagents(err error, match func(*subagent) bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.working() {
		if match(s) {
			x.closeSubagent(s, err)
		}
	}
}
