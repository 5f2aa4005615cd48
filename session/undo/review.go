package undo

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/writer"
)

// maxTicks is how many files a question offers. Past it, the rest are one choice.
const maxTicks = 300

// maxNamed is how many files a question names.
const maxNamed = 5

const (
	optionLeaveOut = "leaveOut"
	optionAdd      = "shared"
)

// picked are the files that the person leaves out of an undo, and those that they add.
type picked struct{ leftOut, added []string }

// review lets the person see and change what an undo is about, unless all of it is certain and they typed it.
func (u Undoer) review(ctx context.Context, undo Undo, p Preview) (picked, error) {
	if u.Unattended && p.Gap != "" {
		return picked{}, problem.NoCheckpoint.Errorf(
			"cannot undo: a checkpoint is missing (%s), so nothing was changed; "+
				"/undo in a chat offers to take back what is known, and /recover lists earlier versions", p.Gap)
	}
	if u.Unattended || p.Certain() && !u.Confirm {
		return picked{}, nil
	}
	text := "Undo takes back " + undo.describe() + "." + p.describe()
	hide := u.Conversation.Show(notice.Diffs(p.diffs(), text, u.Mask))
	defer hide()
	var files picked
	for {
		answer, err := u.choose(ctx, files.question(undo, p))
		switch {
		case slices.Contains(answer, optionLeaveOut):
			files.leftOut, err = u.tick(ctx, "Which files keep what changed meanwhile?", p.Meanwhile)
		case slices.Contains(answer, optionAdd):
			files.added, err = u.tick(ctx, "Which of these are taken back too?", p.Optional())
		default:
			return files, err
		}
		// Ask again only if there is a second list to go through.
		if err != nil || len(p.Meanwhile) == 0 || len(p.Optional()) == 0 {
			return files, err
		}
	}
}

func (files picked) question(undo Undo, p Preview) state.Approval {
	options := []state.Option{{ID: state.OptionAllow, Label: "Undo"}}
	if len(p.Meanwhile) > 0 {
		options = append(options, state.Option{ID: optionLeaveOut, Label: "Leave out files that changed meanwhile…"})
	}
	if len(p.Optional()) > 0 {
		options = append(options, state.Option{ID: optionAdd, Label: "Add files that would be left…"})
	}
	options = append(options, state.Option{ID: state.OptionDeny, Label: "Cancel"})
	title := "Undo " + undo.describe() + "?"
	if len(files.leftOut)+len(files.added) > 0 {
		leftOut := english.Plural(len(files.leftOut), "file", "")
		title += fmt.Sprintf(" With %s left out and %d added.", leftOut, len(files.added))
	}
	question := state.Approval{Title: title, Options: options}
	if p.Certain() && len(p.Exact) > 0 {
		question.Reason = "It takes back the changes to " + cut.Names(p.Exact, maxNamed) + "."
	}
	return question
}

// confirmRedo asks, where the person wants that, before an undo or a revert is taken back.
func (u Undoer) confirmRedo(ctx context.Context, undo Undo, moves []writer.Move) error {
	if !u.Confirm || u.Unattended {
		return nil
	}
	moved := Moved(u.folderOf(undo), moves)
	question := state.Approval{
		Title:   "Redo " + undo.describe() + "?",
		Options: []state.Option{{ID: state.OptionAllow, Label: "Redo"}, {ID: state.OptionDeny, Label: "Cancel"}},
	}
	if paths := ordered(slices.Concat(moved.Restored, moved.Unsaved, moved.Removed)); len(paths) > 0 {
		question.Reason = "It changes " + cut.Names(paths, maxNamed) + "."
	}
	_, err := u.choose(ctx, question)
	return err
}

// tick has the person pick among paths, and returns those in their order.
func (u Undoer) tick(ctx context.Context, title string, paths []string) (ticked []string, err error) {
	question := state.Approval{Title: title, Multiple: true}
	for i, label := range cut.Few(paths, maxTicks) {
		question.Options = append(question.Options, state.Option{ID: strconv.Itoa(i), Label: label})
	}
	ids, err := u.choose(ctx, question)
	for i, path := range paths {
		if slices.Contains(ids, strconv.Itoa(min(i, maxTicks))) {
			ticked = append(ticked, path)
		}
	}
	return ticked, err
}

// choose returns the ids that the person chooses. Dismissing the question cancels the undo.
func (u Undoer) choose(ctx context.Context, question state.Approval) ([]string, error) {
	question.Kind = state.ApprovalQuestion
	answer, err := u.Conversation.Ask(ctx, question)
	if answer.OptionID == state.OptionDeny {
		return nil, context.Canceled
	}
	return append(answer.OptionIDs, answer.OptionID), err
}
