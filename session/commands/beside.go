package commands

import (
	"cmp"
	"context"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/aside"
	"agentls/session/reviewer"
	"agentls/session/scope"
	"agentls/session/state"
)

// reviewCommand is also that of most hosted agents.
const reviewCommand = "review"

func review(c call, in *session.Incoming) (state.Sent, error) {
	if strings.EqualFold(c.argument, "stop") {
		isReview := func(item state.Item) bool { return item.Tool != nil && item.Tool.Name == reviewer.ToolName }
		return stopBeside(in, "No review runs", isReview)
	}
	book := c.session.Comments(c.client)
	names := reviewer.Names{
		Agents:   agentIDs(c),
		IsCommit: func(word string) bool { return book.Source.IsCommit(c.ctx, word) },
	}
	asked, err := names.Parse(c.argument)
	if err != nil {
		return state.Sent{}, err
	}
	asked.Chosen = c.change(asked.Chosen)
	next := c.session.NextTurn(c.client, asked.Chosen)
	if next.Err != nil {
		return state.Sent{}, next.Err
	}
	changes, err := book.Source.ToReview(c.ctx, asked.Scope)
	switch {
	case err != nil:
		return state.Sent{}, err
	case len(changes.Files) == 0:
		return in.Conclude(say("There is nothing to review. " + changes.Remark))
	}
	r := reviewer.Review{Book: book, Changes: changes, Chosen: asked.Chosen, Author: next.Model, Focus: asked.Focus}
	if next.Hosted() {
		r.Author = next.Settings.Agent
	}
	return in.Beside(r.Item(), func(ctx context.Context, side session.Side) error { return r.Run(ctx, side) })
}

func reviewChoices(c call) []state.Choice {
	first, rest := firstWord(c.argument)
	if rest != "" && scope.Parse(first).Kind == state.ScopeBranch {
		return prefixed(first+" ", matching(scopes(c), rest))
	}
	return append(agentChoices(c), scopeChoices(c)...)
}

func askAside(c call, in *session.Incoming) (state.Sent, error) {
	switch {
	case c.argument == "":
		return state.Sent{}, problem.InvalidParams.Errorf("write the question after /btw")
	case len(c.argument) > aside.MaxQuestion:
		const format = "a question on the side takes up to %d KiB; send this one as a prompt"
		return state.Sent{}, problem.TooLarge.Errorf(format, aside.MaxQuestion>>10)
	case strings.EqualFold(c.argument, "stop"):
		isAside := func(item state.Item) bool { return item.Kind == state.ItemAside }
		return stopBeside(in, "No question is being answered on the side", isAside)
	}
	next := c.nextTurn()
	past, err := c.session.History()
	if err := cmp.Or(next.Err, err); err != nil {
		return state.Sent{}, err
	}
	mask := c.session.Mask(c.client)
	q := aside.Question{Text: mask(c.argument), History: past, Hosted: next.Hosted()}
	if q.Hosted {
		q.Meanwhile = mask(aside.TurnSoFar(c.session.Snapshot()))
	}
	item := state.Item{Kind: state.ItemAside, Question: c.argument}
	return in.Beside(item, func(ctx context.Context, side session.Side) error { return q.Answer(ctx, side) })
}

// stopBeside cancels the work of some items, and leaves the turn alone.
func stopBeside(in *session.Incoming, otherwise string, match func(state.Item) bool) (state.Sent, error) {
	if in.CancelBeside(match) {
		return in.Conclude(outcome{})
	}
	return in.Conclude(say(otherwise))
}
