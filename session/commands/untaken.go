package commands

import (
	"slices"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/retry"
)

// RetryUntaken runs the latest prompt, if no agent could take that and one now can.
func (cs Commands) RetryUntaken(s *session.Session, by *client.Client) error {
	now := s.Snapshot()
	stopsTurn := func(warning problem.Problem) bool { return !warning.Skipped }
	if !now.OffersRetry() || retry.Kept.Get(s).ItemID == "" || slices.ContainsFunc(now.Session.Warnings, stopsTurn) {
		return nil
	}
	_, err := cs.Send(s, by, session.Prompt{Text: retry.Command, Force: true})
	return err
}
