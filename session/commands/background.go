package commands

import (
	"fmt"

	"agentls/internal/base/cut"
	"agentls/session"
	"agentls/session/state"
	"agentls/session/tasks"
	"agentls/session/worktree"
)

// startInBackground gives the task to a new session, whose news this one is told.
func startInBackground(c call, in *session.Incoming) (state.Sent, error) {
	inWorktree, remark := placeTask(c)
	child, err := c.session.Sibling(c.client, c.newID, inWorktree)
	if err != nil {
		return state.Sent{}, err
	}
	defer child.Release()
	child.StartedBy(c.session.ID(), tasks.InBackground)
	task := session.Prompt{Text: c.argument, Attachments: in.Attachments, MessageID: in.MessageID, Force: true}
	_, err = child.Receive(c.client, task, func(first *session.Incoming) (state.Sent, error) {
		first.Target, first.Task = in.Target, true
		first.Slash, _ = c.parse(first.Text)
		return first.Enqueue()
	})
	if err != nil {
		return state.Sent{}, err
	}
	c.nameAfter(in.Text)
	text := fmt.Sprintf("Started in the background as session %s: %s", child.ID(), cut.Headline(c.argument))
	return in.Conclude(say(text + remark))
}

// placeTask tells whether a task gets a worktree, and what the person would not expect of its place.
// One in mode plan gets it too, since the person may let it carry out its plan.
func placeTask(c call) (inWorktree bool, remark string) {
	info := c.session.Info()
	if c.nextTurn().Settings.Worktree.Background {
		if err := worktree.PinTask(c.ctx, c.client.Env, info.Folder(), c.newID); err != nil {
			return false, "\nIt works in your folder, without a worktree: " + cut.FirstLine(err.Error())
		}
		inWorktree = true
	}
	if c.session.Worktree(c.client).Exists() {
		remark = "\nIt starts from your folder, without the work in this session's worktree"
	}
	return inWorktree, remark
}

// nameAfter gives a title to a session that has only started work elsewhere. No list would have it otherwise.
func (c call) nameAfter(prompt string) {
	if c.session.Info().Title == "" {
		_ = c.session.Rename(prompt) // Accepting the prompt reports a store that fails.
	}
}
