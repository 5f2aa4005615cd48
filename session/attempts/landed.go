package attempts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/worktree"
)

const optionDiscard = "discard"

// Action is a form of /worktree, in any session.
type Action struct {
	Session  Holder
	Worktree Worktree
	// Ask is nil if nobody attends.
	Ask Ask
}

// Around runs an action. If that lands an attempt, the session that started it is told, and the person is asked
// about the rest. It returns the action's notice, with what there is to add.
func (d Desk) Around(ctx context.Context, action Action, run func() (state.Item, error)) (state.Item, error) {
	session, work := action.Session, action.Worktree
	if !Is(session) {
		return run()
	}
	if err := work.Tidy(ctx); err != nil {
		return state.Item{}, err
	}
	before, _ := work.measure(ctx) // The action meets the same error.
	existed, applied, branches := work.Exists(), len(work.ApplyingTurns()), len(work.Branches())
	shown, err := run()
	switch {
	case len(work.ApplyingTurns()) > applied:
		d.tellParent(session, before.Paths())
		fallthrough
	case len(work.Branches()) > branches:
		recordKey.Change(session, func(r *record) { r.Attempt.Fate = state.FateLanded })
		shown.Text = strings.TrimSpace(shown.Text + "\n" + d.settleRest(ctx, action, shown.Text))
	case existed && !work.Exists():
		recordKey.Change(session, func(r *record) {
			if r.Attempt.Fate != state.FateLanded || len(before.Files) > 0 { // A landing may have left ignored files.
				r.Attempt.Fate = state.FateDiscarded
			}
		})
	}
	return shown, err
}

// settleRest returns what has become of the other attempts, or "" if none is left.
func (d Desk) settleRest(ctx context.Context, action Action, applied string) string {
	id := action.Session.ID()
	set := setKey.Get(action.Session)
	others := slices.DeleteFunc(slices.Clone(set.Members), func(m Member) bool { return m.SessionID == id })
	others, err := d.Remaining(others...)
	if err != nil {
		return err.Error()
	}
	if len(others) == 0 {
		return ""
	}
	const kept = "The other attempts stay; /try discard removes them."
	if action.Ask == nil {
		return kept
	}
	name := recordKey.Get(action.Session).Attempt.Name
	answer, err := action.Ask(ctx, aboutTheRest(name, others, worktree.ToldElsewhere(applied, id)))
	if err != nil || answer.OptionID != optionDiscard {
		return kept
	}
	text, err := d.Discard(ctx, others...)
	if err != nil {
		return err.Error()
	}
	return text
}

func aboutTheRest(landed string, others []Member, applied string) state.Approval {
	var names []string
	for _, member := range others {
		names = append(names, member.Name)
	}
	return state.Approval{
		Kind:   state.ApprovalQuestion,
		Title:  fmt.Sprintf("%s has landed. Discard %s?", landed, english.WordSeries(names, "and")),
		Reason: cut.FirstLine(applied),
		Options: []state.Option{
			{ID: optionDiscard, Label: "Discard the rest, and stop what still runs"},
			{ID: state.OptionDeny, Label: "Keep them"},
		},
	}
}

// tellParent tells the person and the model there, whose folder has changed under them.
func (d Desk) tellParent(landed Holder, paths []string) {
	const maxPaths = 30
	set := setKey.Get(landed)
	parent, release, err := d.Acquire(set.Parent)
	if err != nil { // It was deleted.
		return
	}
	defer release()
	r := recordKey.Get(landed)
	text := fmt.Sprintf("Landed the attempt of %s: %s", r.Attempt.Name, linesOf(r.Changed))
	parent.Notify(notice.Link(text, landed.ID()))
	const format = "The user had other agents attempt this task: %s\nThey applied the work of %s to the repository, " +
		"which changed %s. Read those files again before you rely on them."
	parent.Note(fmt.Sprintf(format, set.Prompt, r.Attempt.Name, cut.Names(paths, maxPaths)))
}
