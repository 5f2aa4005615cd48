// Package aside is /btw: a question that the session's agent answers beside its turn, outside the history.
package aside

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/session/consult"
	"agentls/session/history"
	"agentls/session/state"
)

// MaxQuestion is a question's size in bytes, and maxAnswer that of its answer.
const MaxQuestion, maxAnswer = 32 << 10, 1 << 20

const (
	preamble = "The user asks this on the side. Answer it briefly, from the conversation so far and what you know. " +
		"Call no tools, and do not go on with the work, which continues without you. " +
		"Neither the question nor your answer stays in the conversation.\n\n"
	noResult = "This call has no result yet."
)

// Session is the one that is asked, with the aside's item.
type Session interface {
	// Append adds to the item's text.
	Append(text string)
	Revise(change func(*state.Item))
	// Continue has the native agent answer a history, with the prefix of the session's turns.
	// It calls show with the answer so far.
	Continue(ctx context.Context, messages []history.Message, show func(text string)) error
	// Consult runs a task, and calls watch with its session as that changes.
	Consult(ctx context.Context, task consult.Task, watch func(state.Snapshot)) (answer string, _ error)
}

// Question is one, with what it is about. Its text is masked.
type Question struct {
	Text    string
	History []history.Message
	// Hosted tells that the session's agent is a hosted one. Its conversation takes one prompt at a time
	// and forgets none, so a second one of the same agent answers.
	Hosted bool
	// Meanwhile is what such an agent has done in the turn that runs, which the history gets only at its end.
	Meanwhile string
}

// Answer streams the answer into the item.
func (q Question) Answer(ctx context.Context, s Session) (err error) {
	shown := ""
	show := func(text string) {
		text = cut.Head(strings.TrimLeft(text, "\r\n"), maxAnswer)
		if more, grows := strings.CutPrefix(text, shown); !grows { // The request is made again.
			s.Revise(func(item *state.Item) { item.Text = text })
		} else if more != "" {
			s.Append(more)
		}
		shown = text
	}
	past := history.Closed(q.History, noResult)
	if q.Hosted {
		if q.Meanwhile != "" {
			past = append(past, history.Message{Role: history.RoleAssistant, Text: q.Meanwhile})
		}
		task := consult.Task{Title: q.Text, Prompt: preamble + q.Text, History: past, Unstored: true}
		_, err = s.Consult(ctx, task, func(theirs state.Snapshot) { show(replies(theirs)) })
	} else {
		asked := history.Message{Role: history.RoleUser, Text: preamble + q.Text}
		err = s.Continue(ctx, append(past, asked), show)
	}
	if err == nil && strings.TrimSpace(shown) == "" {
		return errors.New("the model gave no answer on the side; ask again, or send the question as a prompt")
	}
	return err
}

func replies(session state.Snapshot) string {
	var texts []string
	for _, item := range session.Items {
		if item.Kind == state.ItemAssistant {
			texts = append(texts, item.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// TurnSoFar returns what the agent has said and called since the latest prompt, while it is at work.
func TurnSoFar(session state.Snapshot) string {
	var parts []string
	for _, item := range slices.Backward(session.Items) {
		if !session.Session.Working() || item.Kind == state.ItemUser && !item.Queued() {
			break
		}
		switch {
		case item.Kind == state.ItemAssistant:
			parts = append(parts, item.Text)
		case item.Tool != nil && item.TurnID != "":
			parts = append(parts, fmt.Sprintf("[%s %s: %s]", item.Tool.Name, item.Tool.Title, item.Status))
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, "\n\n")
}
