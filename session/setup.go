package session

import (
	"context"

	"agentls/session/state"
)

// Setup helps someone who has no model yet.
type Setup interface {
	// SetupOptions lists what this machine offers.
	SetupOptions(ctx context.Context, config Config) []state.SetupOption
	// Choose saves an option as the user's default, with its key if it needs one.
	Choose(ctx context.Context, config Config, optionID, key string) error
}

// SetupOptions lists the ways in which the client could get a first model.
func (s *Session) SetupOptions(ctx context.Context, client *Client) []state.SetupOption {
	return s.manager.providers.SetupOptions(ctx, s.survey(client, Chosen{}).Config)
}

// ChooseSetup saves one of those options as the user's default.
func (s *Session) ChooseSetup(ctx context.Context, client *Client, optionID, key string) error {
	defer s.refresh(client)
	return s.manager.providers.Choose(ctx, s.survey(client, Chosen{}).Config, optionID, key)
}
