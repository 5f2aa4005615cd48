package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"

	"agentls/clients/conn"
	"agentls/server/api"
	"agentls/session/state"
)

// Report passes on a hook's event, whose details the agent gives as JSON.
func Report(
	ctx context.Context, options conn.Options, agent string, status state.SessionStatus, details io.Reader,
) error {
	var given struct {
		SessionID   string `json:"session_id"`
		CamelID     string `json:"sessionId"`
		Cwd, Prompt string
	}
	if err := json.NewDecoder(details).Decode(&given); err != nil {
		return err
	}
	client, err := conn.Start(options)
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = conn.Call(ctx, client, api.AgentReport, state.Report{
		ID:    cmp.Or(os.Getenv(state.DelegateVariable), given.SessionID, given.CamelID, agent),
		Agent: agent, Cwd: cmp.Or(given.Cwd, client.Cwd()), Title: given.Prompt, Status: status,
	})
	return err
}
