package commands

import (
	"context"

	"agentls/session"
	"agentls/session/client"
	"agentls/session/comments"
	"agentls/session/config"
	"agentls/session/export"
	"agentls/session/history"
	"agentls/session/notice"
	"agentls/session/recovery"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/terminals"
	"agentls/session/undo"
	"agentls/session/worktree"
)

// command is a slash command. It has either run or take.
type command struct {
	// usage is its name, and its argument if it takes one: "/rename TITLE".
	usage, help string
	// run does the command at once. If it fails, the composer keeps its text, to be corrected.
	run func(call) (outcome, error)
	// take is for a command that accepts its prompt itself, as a turn or an operation.
	take func(call, *session.Incoming) (state.Sent, error)
	// complete lists choices for the argument.
	complete choices
	// pick is complete for an argument that is required: without one, the client shows the choices as a picker.
	pick choices
}

type (
	outcome = session.Outcome
	choices func(call) []state.Choice
)

// call is what a command is given.
type call struct {
	// ctx ends when nobody waits for choices any more. For a command that runs, it ends with the session.
	ctx      context.Context
	session  conversation
	manager  *session.Manager
	client   *client.Client
	argument string
	// typed is the argument with the spaces at its end, for completion.
	typed string
	// newID is the id for a session that the command makes.
	newID    string
	stopPage func() error
}

// conversation is the part of a session that commands may use.
type conversation interface {
	stored.Session
	ID() string
	Info() state.Session
	Snapshot() state.Snapshot
	RequireIdle(verb string) error
	Rename(title string) error
	Stop() state.Unsent
	Note(text string)
	Notify(notice state.Item)
	Go(work func(context.Context) error)
	Export() (export.Transcript, error)
	UsageBefore() state.Usage
	History() ([]history.Message, error)

	Clear() error
	GoBack(itemID string) (state.Item, error)
	Fork(id, itemID string) (state.Session, error)
	Sibling(c *client.Client, id string, inWorktree bool) (*session.Session, error)
	Import(c *client.Client, agent session.HostedAgent, cfg config.Config, theirID string) (string, error)

	Folder() config.Folder
	NextTurn(*client.Client, config.Chosen) session.NextTurn
	Configure(*client.Client, config.Chosen) error
	Grants() []string
	Revoke(c *client.Client, rule string) error
	Mask(*client.Client) func(string) string

	Jobs() *shell.Jobs
	Journal(*client.Client) undo.Journal
	Comments(*client.Client) comments.Book
	Shelf(*client.Client) recovery.Shelf
	Worktree(*client.Client) worktree.Work
	Terminal(*client.Client) terminals.Target
}

func (c call) nextTurn() session.NextTurn { return c.session.NextTurn(c.client, config.Chosen{}) }

// say is the outcome of a command that only leaves a notice.
func say(text string) outcome { return outcome{Notice: notice.Text(text)} }
