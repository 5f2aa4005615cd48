package commands

import (
	"context"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/state"
)

// runPrefixed runs "!command", "?task" or "&task".
func runPrefixed(c call, in *session.Incoming) (state.Sent, error) {
	switch {
	case in.Text[0] == '!':
		return in.RunShell(c.argument)
	case c.argument == "":
		return in.Conclude(outcome{})
	case in.Text[0] == '?':
		return delegate(c, in)
	}
	return startInBackground(c, in)
}

func delegate(c call, in *session.Incoming) (state.Sent, error) {
	if len(in.Attachments) > 0 {
		return state.Sent{}, problem.InvalidParams.Errorf(
			"a delegate takes no attachments; name the files in the prompt")
	}
	delegation, err := in.Window().Prepare(c.ctx, "", c.argument, state.Place{})
	if err != nil {
		return state.Sent{}, err
	}
	c.nameAfter(in.Text)
	sent, err := in.Conclude(say("Delegating in a new terminal: " + cut.Headline(c.argument)))
	if err != nil {
		return sent, err
	}
	// The host may be the sender, which waits for this command.
	c.session.Go(func(ctx context.Context) error {
		_, err := delegation.Start(ctx)
		return err
	})
	return sent, nil
}

func fix(_ call, in *session.Incoming) (state.Sent, error) {
	if err := in.TargetFailure(); err != nil {
		return state.Sent{}, err
	}
	// A key may be pressed twice. What is typed into a composer is meant.
	if itemID := in.Repeats(); itemID != "" && !in.Typed() {
		return state.Sent{ItemID: itemID}, nil
	}
	return in.Enqueue()
}
