package cli

import (
	"context"
	"crypto/rand"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

// Send stores a prompt in a session. Only when there are no words does it read
// stdin, which a calling program may have left open.
func (c *CLI) Send(ctx context.Context, target conn.Target, words []string, prompt api.SendParams) (err error) {
	if target == (conn.Target{}) {
		return problem.InvalidParams.Errorf(
			"name the session with --session ID or -c; `agentls sessions list` shows the ids")
	}
	stdin := c.Stdin
	if len(words) > 0 {
		stdin = nil
	}
	if prompt.Text, err = readPrompt(words, stdin); err != nil {
		return err
	}
	answered := false
	target.Limit = 1
	c.Client.Open(target, func(failure error) { answered, err = true, failure })
	for !answered {
		var event conn.Event
		select {
		case event = <-c.Client.Events():
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		switch event := event.(type) {
		case conn.Callback:
			event()
		case conn.Attached:
			c.submit(event.Snapshot.Session.ID, &prompt, func(sent state.Sent, failure error) {
				answered, err = true, failure
				if err == nil && c.JSON {
					err = c.printJSON(sent)
				}
			})
		}
	}
	return err
}

// submit sends a prompt as a program does, unless it has been sent before.
func (c *CLI) submit(sessionID string, prompt *api.SendParams, done func(state.Sent, error)) {
	if prompt.MessageID != "" {
		done(state.Sent{}, problem.SessionNotFound.Errorf("the server came back without the session; try again"))
		return
	}
	prompt.SessionID = sessionID
	prompt.MessageID = rand.Text()
	conn.Go(c.Client, api.ChatSend, *prompt, func(sent state.Sent, err error) {
		if problem.Is(err, problem.DraftNotEmpty) {
			err = problem.DraftNotEmpty.Errorf(
				"someone has a draft in this session (draftNotEmpty); try again later, or send past it with --force")
		} else if sent.Pick != "" {
			err = problem.InvalidParams.Errorf("%s needs an argument when there is no screen to pick from", prompt.Text)
		}
		done(sent, err)
	})
}
