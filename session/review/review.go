// Package review holds what a person has done to an open approval before they answer it: the hunks that they
// unticked, their own version of the text, and a note. It counts whichever client, button or key answers.
package review

import (
	"bytes"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// maxNote bounds a note, which travels to every client as it is typed.
const maxNote = 1 << 20

// Review is the state of one approval. The zero value is that of an approval which has no edit to revise.
type Review struct {
	files *workspace.Workspace
	// proposed is the agent's edit. Amended is the same until the person changes its text.
	proposed, amended workspace.Edit
	// accepted is amended without the unticked hunks.
	accepted workspace.Edit
	shown    state.Review
}

// Of starts the review of an edit that may be accepted in part.
func Of(files *workspace.Workspace, edit workspace.Edit) Review {
	return Review{files: files, proposed: edit, amended: edit, accepted: edit}
}

// State returns the review as clients see it.
func (r Review) State() state.Review { return r.shown }

// Accepted returns the edit that an answer would apply now.
func (r Review) Accepted() workspace.Edit { return r.accepted }

// Amended returns the person's own version of the file, if they have made one.
func (r Review) Amended() []writer.File {
	if r.shown.Amended == nil {
		return nil
	}
	version := checkpoint.NewVersion(0o600, r.amended.After)
	return []writer.File{{Path: r.amended.Path, Version: version}}
}

// With returns the review after a change, or with an error as it was.
func (r Review) With(change state.ReviewChange) (Review, error) {
	changed := r
	var err error
	switch {
	case change.Note != nil && len(*change.Note) > maxNote:
		err = problem.TooLarge.Errorf("the note is over %d MiB; save it as a file and name that", maxNote>>20)
	case change.Content == nil && change.Unticked == nil:
	case r.files == nil:
		err = errNotRevisable
	case change.Content != nil && change.Unticked != nil:
		err = problem.InvalidParams.Errorf("give unticked or content, not both")
	case change.Content != nil:
		changed, err = r.amend(*change.Content)
	default:
		changed, err = r.untick(change.Unticked)
	}
	if err != nil {
		return r, err
	}
	if change.Note != nil {
		changed.shown.Note = *change.Note
	}
	return changed, nil
}

var errNotRevisable = problem.InvalidParams.Errorf("this request can only be accepted whole")

// amend makes the person's text the proposal. Its hunks are new ones, so all are ticked.
func (r Review) amend(content string) (Review, error) {
	if len(content) > workspace.MaxFileSize {
		return r, problem.TooLarge.Errorf("the text is over %d MiB", workspace.MaxFileSize>>20)
	}
	edit, err := r.proposed.Revise(state.Answer{Content: &content})
	if err != nil || bytes.Equal(edit.After, r.accepted.After) {
		return r, err
	}
	r.amended, r.accepted = edit, edit
	r.shown.Unticked, r.shown.Amended = nil, nil
	if !bytes.Equal(edit.After, r.proposed.After) {
		r.shown.Amended = new(r.files.Diff(edit))
	}
	return r, nil
}

func (r Review) untick(unticked []int) (Review, error) {
	count := len(r.amended.Hunks())
	for _, n := range unticked {
		if n < 0 || n >= count {
			return r, problem.InvalidParams.Errorf("the edit has no hunk %d; its %d are numbered from 0", n, count)
		}
	}
	unticked = slices.Compact(slices.Sorted(slices.Values(unticked)))
	ticked := []int{}
	for n := range count {
		if _, found := slices.BinarySearch(unticked, n); !found {
			ticked = append(ticked, n)
		}
	}
	edit, err := r.amended.Revise(state.Answer{Hunks: ticked})
	r.accepted = edit
	r.shown.Unticked = unticked
	return r, err
}

// Answered returns the edit that an answer accepts. Hunks or content of its own take the review's place.
func (r Review) Answered(answer state.Answer) (workspace.Edit, error) {
	switch {
	case answer.Hunks == nil && answer.Content == nil:
		ticked, err := r.With(state.ReviewChange{Unticked: answer.Unticked})
		return ticked.accepted, err
	case r.files == nil:
		return workspace.Edit{}, errNotRevisable
	case answer.Unticked != nil:
		return workspace.Edit{}, problem.InvalidParams.Errorf("give unticked without hunks or content")
	}
	return r.proposed.Revise(answer)
}
