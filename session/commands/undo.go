package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/session"
	"agentls/session/notice"
	"agentls/session/recovery"
	"agentls/session/state"
	"agentls/session/undo"
)

type undoCommand func(ctx context.Context, u undo.Undoer, argument string) (undo.Result, error)

// undoing runs a command of package undo as an operation.
func undoing(verb string, run undoCommand) func(call, *session.Incoming) (state.Sent, error) {
	return func(c call, in *session.Incoming) (state.Sent, error) {
		return in.Operate(verb, func(ctx context.Context, op *session.Operation) (outcome, error) {
			undoer := op.Undoer()
			result, err := run(ctx, undoer, c.argument)
			last, _ := undoer.Journal.LastUndo() // A store that fails is reported by whatever saves next.
			said := notice.Text(result.Notice)
			said.Redoable = last.ID != ""
			return outcome{Notice: said, Unsent: result.Retyped, Outdated: result.Outdated}, err
		})
	}
}

func rewind(ctx context.Context, u undo.Undoer, itemID string) (undo.Result, error) {
	return u.Rewind(ctx, itemID)
}

func redo(ctx context.Context, u undo.Undoer, _ string) (undo.Result, error) { return u.Redo(ctx) }

func revert(ctx context.Context, u undo.Undoer, place string) (undo.Result, error) {
	path, line := u.Journal.Place(place)
	return u.Revert(ctx, path, line)
}

func revertChoices(c call) []state.Choice {
	if c.session.Worktree(c.client).Missing() != nil {
		return nil
	}
	return c.session.Journal(c.client).RevertChoices(c.argument, maxChoices, c.session.Mask(c.client))
}

// recoverVersion brings back the version with a number. Without one, a person picks, and a program gets the list.
func recoverVersion(c call, in *session.Incoming) (state.Sent, error) {
	shelf := c.session.Shelf(c.client)
	if recovery.IsNumber(c.argument) {
		return in.Operate("recover in", func(ctx context.Context, op *session.Operation) (outcome, error) {
			text, changed, err := shelf.Recover(ctx, c.argument)
			if changed != "" {
				name := c.session.Journal(c.client).Files.Display(changed)
				op.Note(fmt.Sprintf("The user brought back an earlier version of %s.", name))
			}
			return say(text), err
		})
	}
	hasScreen := !in.Unattended && (in.Typed() || in.Force)
	if c.argument == "" && hasScreen && len(shelf.Choices("", 1)) > 0 {
		return in.Conclude(outcome{Pick: "/recover "})
	}
	list, err := shelf.List(c.argument)
	if err != nil {
		return state.Sent{}, err
	}
	return in.Conclude(say(list))
}

func recoverChoices(c call) []state.Choice {
	return c.session.Shelf(c.client).Choices(c.argument, maxChoices)
}

var commandsAfterUndo = []string{"redo", "undo", "rewind", "revert", "recover", "changes"}

// withoutUndonePrompt returns the command alone, if that was typed after the prompt which an undo
// put into the composer. People type /redo there without clearing it.
func withoutUndonePrompt(c call, text string) string {
	if !slices.ContainsFunc(commandsAfterUndo, func(name string) bool { return strings.Contains(text, "/"+name) }) {
		return text
	}
	last, _ := c.session.Journal(c.client).LastUndo() // A store that fails is reported by whatever saves next.
	rest, follows := strings.CutPrefix(strings.TrimSpace(text), strings.TrimSpace(last.Prompt()))
	rest = strings.TrimSpace(rest)
	typed, _ := parse(rest)
	if follows && last.Prompt() != "" && slices.Contains(commandsAfterUndo, typed.Name) {
		return rest
	}
	return text
}
