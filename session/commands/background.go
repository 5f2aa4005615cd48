package commands

import (
	"fmt"

	"agentls/internal/base/cut"
	"agentls/session"
	"agentls/session/state"
	"agentls/session/tasks"
)

// startInBackground gives the task to a new session, whose news this one is told.
func startInBackground(c call, in *session.Incoming) (state.Sent, error) {
	child, err := c.session.Sibling(c.client, c.newID, c.nextTurn().Settings.Worktree.Background)
	if err != nil {
		return state.Sent{}, err
	}
	defer child.Release()
	child.StartedBy(c.session.ID(), tasks.InBackground)
	task := session.Prompt{Text: c.argument, Attachments: in.Attachments, MessageID: in.MessageID, Force: true}
	_, err = child.Receive(c.client, task, func(first *session.Incoming) (state.Sent, error) {
		first.Target = in.Target
		first.Slash, _ = c.parse(first.Text)
		return first.Enqueue()
	})
	if err != nil {
		return state.Sent{}, err
	}
	c.nameAfter(in.Text)
	text := fmt.Sprintf("Started in the background as session %s: %s", child.ID(), cut.Headline(c.argument))
	return in.Conclude(say(text))
}

// nameAfter gives a title to a session that has only started work elsewhere. No list would have it otherwise.
func (c call) nameAfter(prompt string) {
	if c.session.Info().Title == "" {
		_ = c.session.Rename(prompt) // Accepting the prompt reports a store that fails.
	}
}
