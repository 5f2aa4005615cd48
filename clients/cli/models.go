package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

// Models prints the models that a session with these params could pick, and whose names hold all of the words.
func (c *CLI) Models(ctx context.Context, params api.NewParams, words []string) error {
	models, err := c.offeredModels(ctx, params)
	if err != nil {
		return err
	}
	models = slices.DeleteFunc(models, func(m state.Choice) bool {
		lacks := func(word string) bool { return !strings.Contains(strings.ToLower(m.Text), strings.ToLower(word)) }
		return slices.ContainsFunc(words, lacks)
	})
	if c.JSON {
		return c.printJSON(models)
	}
	if len(models) == 0 {
		c.note("No model found. Set a provider's key, run `agentls auth login PROVIDER`, or start a local server.")
	}
	var table strings.Builder
	width := 0
	for _, m := range models {
		width = max(width, len(m.Text))
	}
	for _, m := range models {
		if m.Current {
			m.Detail += " (in use)"
		}
		row := fmt.Sprintf("%-*s  %s", width, safetext.Line(m.Text), safetext.Line(strings.TrimSpace(m.Detail)))
		table.WriteString(strings.TrimSpace(row) + "\n")
	}
	return c.print(table.String())
}

// offeredModels returns the rows of a new session's picker, and the models of the local
// servers that the first run would find.
func (c *CLI) offeredModels(ctx context.Context, params api.NewParams) (models []state.Choice, err error) {
	params.Cwd = c.Client.Cwd()
	created, err := conn.Call(ctx, c.Client, api.SessionNew, params)
	if err != nil {
		return nil, err
	}
	session := api.SessionParams{SessionID: created.Session.ID}
	defer func() { _, _ = conn.Call(ctx, c.Client, api.SessionDelete, session) }() // One that stays is pruned.
	for _, warning := range created.Session.Warnings {
		if warning.Reason != problem.NoModel {
			c.note("%s", warning.Message)
		}
	}
	query := api.CompleteParams{SessionID: session.SessionID, Text: "/model "}
	picker, err := conn.Call(ctx, c.Client, api.ChatComplete, query)
	if err != nil || created.Session.Agent != "native" {
		return picker.Choices, err
	}
	models = picker.Choices
	setup, err := conn.Call(ctx, c.Client, api.SetupOptions, session)
	for _, option := range setup.Options {
		name := option.Model
		if name != "" && !slices.ContainsFunc(models, func(m state.Choice) bool { return m.Text == name }) {
			models = append(models, state.Choice{Text: name, Label: name, Detail: option.Detail})
		}
	}
	return models, err
}
