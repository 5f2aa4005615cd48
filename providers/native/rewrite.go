package native

import (
	"context"
	"errors"

	"agentls/providers/model"
	"agentls/session/config"
	"agentls/session/history"
)

// Answer implements rewrite.Model.
func (a *Agent) Answer(ctx context.Context, config config.Config, system, prompt string) (string, error) {
	chosen, err := a.models.Open(ctx, config)
	if err != nil {
		return "", err
	}
	request := model.Request{System: system, Messages: []history.Message{{Role: history.RoleUser, Text: prompt}}}
	reply, err := model.Retry(ctx, chosen, request, func(model.Delta) {}, func(string) {})
	if err == nil && reply.Truncated {
		return "", errors.New("the answer reached the model's output limit, so it was not used; ask for less at once")
	}
	return reply.Message.Text, err
}
