package native

import (
	"context"
	"fmt"
	"slices"

	"agentls/providers/native/library"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/state"
)

// slashCommands returns the person's commands, and then their skills, which they can call in the same way.
func slashCommands(config config.Config) []library.Entry {
	lib := libraryOf(config)
	entries := lib.Commands()
	for _, skill := range lib.Skills() {
		if !slices.ContainsFunc(entries, func(command library.Entry) bool { return command.Name == skill.Name }) {
			skill.Body = skill.Origin() + "\n\n" + skill.Body
			entries = append(entries, skill)
		}
	}
	return entries
}

// Commands implements session.Commander.
func (a *Agent) Commands(config config.Config) []state.Choice {
	choices := a.servers.Commands(config)
	for _, entry := range slashCommands(config) {
		choice := state.CommandChoice(entry.Name, entry.Argument, entry.Description)
		if entry.Err != nil {
			choice.Detail = "broken: " + entry.Err.Error()
		}
		if entry.Name != "mcp" {
			choices = append(choices, choice)
		}
	}
	return choices
}

// Expand implements session.Expander.
func (a *Agent) Expand(ctx context.Context, turn *session.Turn, name, argument string) (string, error) {
	if name == "mcp" {
		return "", a.servers.Manage(ctx, turn, argument)
	}
	if name == "context" {
		return "", a.showContext(ctx, turn)
	}
	for _, entry := range slashCommands(turn.Config) {
		switch {
		case entry.Name != name:
		case entry.Err != nil:
			return "", fmt.Errorf("cannot use %s: %w", turn.Files.Display(entry.Path), entry.Err)
		case readDenied(turn, entry.Path):
			return "", fmt.Errorf("cannot use %s: a rule denies reading it", turn.Files.Display(entry.Path))
		default:
			return entry.Expand(argument), nil
		}
	}
	return a.servers.Prompt(ctx, turn, name, argument)
}
