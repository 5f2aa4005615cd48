package commands

import (
	"slices"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/retry"
)

// SetUp makes a change that may give a session its first model. If it does, the prompt that had none is run.
func (cs Commands) SetUp(s *session.Session, by *client.Client, change func() error) error {
	isNoModel := func(warning problem.Problem) bool { return warning.Reason == problem.NoModel }
	lackedModel := slices.ContainsFunc(s.Info().Warnings, isNoModel)
	if err := change(); err != nil || !lackedModel {
		return err
	}
	now := s.Snapshot()
	stopsTurn := func(warning problem.Problem) bool { return !warning.Skipped }
	if !now.OffersRetry() || retry.Kept.Get(s).ItemID == "" || slices.ContainsFunc(now.Session.Warnings, stopsTurn) {
		return nil
	}
	_, err := cs.receive(s, by, session.Prompt{Text: retry.Command, Force: true})
	return err
}

// setsUp reports whether a prompt chooses a model or an agent, for somebody who would see a turn that follows.
func setsUp(by *client.Client, prompt session.Prompt) bool {
	typed, _ := parse(prompt.Text)
	return by.Views && (typed.Name == "model" || typed.Name == "agent")
}
