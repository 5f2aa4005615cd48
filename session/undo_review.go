package session

import (
	"context"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/problem"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/undo"
)

// maxTicks is how many files a question offers. Past it, the rest are one choice.
const maxTicks = 300

const (
	optionLeaveOut = "leaveOut"
	optionAdd      = "shared"
)

// review returns what an undo is about, and the files that the person leaves out or adds. It asks unless all is certain.
func (t *Turn) review(ctx context.Context, u undo.Undo) (p undo.Preview, leftOut, added []string, err error) {
	switch p, err = t.session.journal(t.Files).Preview(u.Turns); {
	case err != nil:
	case t.prompt.Unattended && p.Gap != "":
		err = problem.NoCheckpoint.Errorf(
			"cannot undo: a checkpoint is missing (%s), so nothing was changed; /undo in a chat offers to take back what is known, and /recover lists earlier versions", p.Gap)
	case !t.prompt.Unattended && !p.Certain():
		leftOut, added, err = t.confirmUndo(ctx, u, p)
	}
	return p, leftOut, added, err
}

// confirmUndo shows the preview, and returns the files that the person leaves out and those that they add.
func (t *Turn) confirmUndo(ctx context.Context, u undo.Undo, p undo.Preview) (leftOut, added []string, err error) {
	text := "Undo takes back " + describeUndo(u) + "." + describePreview(p)
	preview := notice.Diffs(p.Diffs(), text, t.session.maskFor(t.prompt.client))
	var shown string
	t.update(func(s *Session) { shown = s.add(preview) })
	defer t.update(func(s *Session) { s.remove(shown) })
	for {
		options := []state.Option{{ID: state.OptionAllow, Label: "Undo"}}
		if len(p.Meanwhile) > 0 {
			options = append(options, state.Option{ID: optionLeaveOut, Label: "Leave out files that changed meanwhile…"})
		}
		if len(p.Optional()) > 0 {
			options = append(options, state.Option{ID: optionAdd, Label: "Add files that would be left…"})
		}
		title := "Undo " + describeUndo(u) + "?"
		if len(leftOut)+len(added) > 0 {
			title += " With " + english.Plural(len(leftOut), "file", "") + " left out and " + strconv.Itoa(len(added)) + " added."
		}
		answer, err := t.choose(ctx, title, false, append(options, state.Option{ID: state.OptionDeny, Label: "Cancel"}))
		switch {
		case slices.Contains(answer, optionLeaveOut):
			leftOut, err = t.tick(ctx, "Which files keep what changed meanwhile?", p.Meanwhile)
		case slices.Contains(answer, optionAdd):
			added, err = t.tick(ctx, "Which of these are taken back too?", p.Optional())
		default:
			return leftOut, added, err
		}
		if err != nil || len(p.Meanwhile) == 0 || len(p.Optional()) == 0 {
			return leftOut, added, err
		}
	}
}

// tick has the person pick among paths, and returns those in their order.
func (t *Turn) tick(ctx context.Context, title string, paths []string) (ticked []string, err error) {
	var options []state.Option
	for i, label := range firstOf(paths, maxTicks) {
		options = append(options, state.Option{ID: strconv.Itoa(i), Label: label})
	}
	ids, err := t.choose(ctx, title, true, options)
	for i, path := range paths {
		if slices.Contains(ids, strconv.Itoa(min(i, maxTicks))) {
			ticked = append(ticked, path)
		}
	}
	return ticked, err
}
