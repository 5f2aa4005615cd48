package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/history"
	"agentls/session/state"
)

// point is a place in the conversation: just before a prompt, or just after a reply.
type point struct {
	item state.Item
	// head is the message with which the history ended there.
	head int64
	// later are the items from there on.
	later []state.Item
}

// goBack makes the model's history end at a point. The transcript and the files
// stay as they are, and so does the branch that is left.
func (s *Session) goBack(to point) {
	s.head, s.history, s.notes = to.head, nil, nil
	if to.head != 0 {
		s.lastID = 0 // The next turn loads the branch, all of which findPoint has saved.
	}
	s.describe(func(info *state.Session) { info.Usage.ContextTokens = 0 })
	s.saveSoon()
}

// findPoint returns the point of a prompt's or a reply's item.
func (s *Session) findPoint(itemID string) (point, error) {
	if s.view.Session.Agent != NativeAgent {
		return point{}, problem.InvalidParams.Errorf("%s keeps its own history, which agentls cannot go back in", s.view.Session.Agent)
	}
	if err := s.save(); err != nil {
		return point{}, err
	}
	items, err := s.allItems()
	if err != nil {
		return point{}, err
	}
	messages, err := s.manager.store.Messages(s.id)
	if err != nil {
		return point{}, err
	}
	i := slices.IndexFunc(items, func(item state.Item) bool { return item.ID == itemID })
	// Compaction copies messages, so the first is the one that has the whole past behind it.
	m := slices.IndexFunc(messages, func(m history.Message) bool { return m.ItemID == itemID })
	if i < 0 || m < 0 {
		return point{}, problem.InvalidParams.Errorf("the model never saw a message %q; pick one from the command's list", itemID)
	}
	if items[i].Kind == state.ItemUser {
		return point{item: items[i], head: messages[m].Parent, later: items[i:]}, nil
	}
	// A reply's calls belong to it, with their results.
	at := point{item: items[i], later: items[i+1:]}
	for ; m+1 < len(messages) && messages[m+1].Role == history.RoleTool && messages[m+1].Parent == messages[m].ID; m++ {
		if len(at.later) > 0 && at.later[0].Kind == state.ItemTool {
			at.later = at.later[1:]
		}
	}
	at.head = messages[m].ID
	return at, nil
}

// prompt returns what would be typed next at the point.
func (p point) prompt() state.Draft {
	if p.item.Kind != state.ItemUser {
		return state.Draft{}
	}
	// The bytes of a pasted image are not in the transcript.
	attachments := slices.DeleteFunc(slices.Clone(p.item.Attachments), func(a state.Attachment) bool { return a.Path == "" && a.Text == "" })
	return state.Draft{Text: p.item.Text, Cursor: len(p.item.Text), Attachments: attachments}
}

func editPrompt(call commandCall) (outcome, error) {
	call.mu.Lock()
	defer call.mu.Unlock()
	if err := call.requireIdle("go back in"); err != nil {
		return outcome{}, err
	}
	at, err := call.findPoint(call.argument)
	if err != nil {
		return outcome{}, err
	}
	if at.item.Kind != state.ItemUser {
		return outcome{}, problem.InvalidParams.Errorf("that is a reply; pick a prompt, or go on from the reply with /fork")
	}
	call.goBack(at)
	draft := at.prompt()
	return outcome{
		notice: fmt.Sprintf("Back before %q: the model sees nothing from there to this line. Files stay as they are.", headline(draft.Text)),
		unsent: state.Unsent{Prompts: []string{draft.Text}, Attachments: draft.Attachments},
	}, nil
}

// forkAt copies the conversation up to an item's point into a new session. It takes the lock.
func (s *Session) forkAt(id, itemID string) (state.Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, err := s.findPoint(itemID)
	if err != nil {
		return state.Session{}, err
	}
	fork, err := s.fork(id)
	if err != nil {
		return state.Session{}, err
	}
	fork.Head, fork.Draft, fork.Notes, fork.Session.Usage.ContextTokens = at.head, at.prompt(), nil, 0
	cut := Batch{Record: fork, DraftChanged: true}
	for _, item := range at.later {
		cut.Removed = append(cut.Removed, item.ID)
	}
	return fork.Session, s.manager.store.Save(cut)
}

// messageChoices returns a function that lists the items of these kinds, newest first.
func messageChoices(kinds ...state.ItemKind) func(context.Context, commandCall) []state.Choice {
	return func(_ context.Context, call commandCall) (choices []state.Choice) {
		call.mu.Lock()
		defer call.mu.Unlock()
		items, _ := call.allItems() // A store that fails is reported by whatever saves next.
		query := strings.ToLower(call.argument)
		for _, item := range slices.Backward(items) {
			_, _, isCommand := parseCommand(item.Text)
			fits := item.ID == query || strings.Contains(strings.ToLower(item.Text), query)
			if !fits || isCommand || item.Status != state.ItemDone || !slices.Contains(kinds, item.Kind) {
				continue
			}
			detail := "after this reply"
			if item.Kind == state.ItemUser {
				detail = "before this prompt"
			}
			if choices = append(choices, state.Choice{Text: item.ID, Label: headline(item.Text), Detail: detail}); len(choices) == maxChoices {
				break
			}
		}
		return choices
	}
}
