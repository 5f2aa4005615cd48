package undo

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
)

// uncertainMark stands beside a change that may not be the session's.
const uncertainMark = "uncertain: it changed while a command or a hosted agent ran, so it may be your own"

// revert is how the changes to a file, or one hunk of them, are taken back.
type revert struct {
	Moves  []writer.Move
	Extent Extent
	// What describes it, as in "the changes to a.go".
	What      string
	Uncertain bool
}

// Revert takes back what the session did to a file, or with a line only the hunk there.
func (u Undoer) Revert(ctx context.Context, path string, line int) (Result, error) {
	if err := u.Worktree.Missing(); err != nil {
		return Result{}, err
	}
	plan, err := u.Journal.planRevert(path, line)
	if err == nil {
		err = u.write(ctx, "before /revert", plan.Moves, plan.commit)
	}
	if err != nil {
		return Result{}, Refusal("revert", err)
	}
	result := Result{Notice: "Reverted " + plan.What, InEditorAlone: plan.Moves[0].Buffer != nil}
	if result.InEditorAlone { // An editor may show only the first words.
		result.Notice = "Save to finish: reverted " + plan.What + " in the editor, which has unsaved changes"
	}
	if plan.Uncertain {
		result.Notice += " (" + uncertainMark + ")"
	}
	result.Notice += ". /redo takes that back."
	return result, nil
}

func (r revert) commit(made []checkpoint.Change) (Commit, error) {
	undo := Undo{ID: random.ID(), Reverted: r.What}
	entries := EntriesOf(undo.ID, made)
	for i := range entries {
		entries[i].Revert = r.Extent
	}
	return Commit{Update: Update{Entries: entries, Push: &undo}, Note: "The user reverted " + r.What + "."}, nil
}

// Place splits the argument of /revert, which is PATH or PATH:LINE.
func (j Journal) Place(argument string) (path string, line int) {
	if path, line = splitPlace(argument); line > 0 {
		if histories, _ := j.histories(); histories[j.locate(argument)] == nil { // Else it is all a file's name.
			return path, line
		}
	}
	return argument, 0
}

func splitPlace(place string) (path string, line int) {
	if colon := strings.LastIndexByte(place, ':'); colon >= 0 {
		if line, err := strconv.Atoi(place[colon+1:]); err == nil {
			return place[:colon], line
		}
	}
	return place, 0
}

// locate resolves all of a path but its last part, since a link is a file of its own here.
func (j Journal) locate(path string) string {
	return filepath.Join(j.Files.Resolve(filepath.Dir(path)), filepath.Base(path))
}

func (j Journal) planRevert(path string, line int) (revert, error) {
	histories, err := j.histories()
	if err != nil {
		return revert{}, err
	}
	file, changed := changedFile{}, false
	if history := histories[j.locate(path)]; history != nil {
		if file, changed, err = j.compare(history); err != nil {
			return revert{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	if !changed {
		return revert{}, problem.InvalidParams.Errorf(
			"%s is not among this session's changes; /changes lists them", path)
	}
	return file.revert(j.Files.Display(file.Path), line)
}

func (f changedFile) revert(name string, line int) (revert, error) {
	plan := revert{Moves: f.moves, Extent: WholeFile, What: "the changes to " + name, Uncertain: f.uncertain}
	if slices.ContainsFunc(f.moves, func(move writer.Move) bool { return move.Buffer != nil }) {
		plan.Extent = InPart
	}
	edit := f.edit(f.hasLines())
	hunks := edit.Hunks()
	at := slices.IndexFunc(hunks, func(h workspace.Hunk) bool { return h.First <= line && line <= h.Last })
	if line > 0 {
		plan.What = fmt.Sprintf("the change near line %d of %s", line, name)
	}
	switch {
	case f.moves == nil:
		return plan, Conflicts{name}
	case line != 0 && at < 0:
		return plan, problem.InvalidParams.Errorf("this session changed nothing at line %d of %s", line, name)
	case f.guessed && f.Before.Kind == checkpoint.Absent:
		return plan, problem.NoCheckpoint.Errorf(
			"no checkpoint shows that %s is new, so it stays; delete it yourself if it is", name)
	case line == 0 || len(hunks) == 1:
		return plan, nil
	}
	others := []int{}
	for i := range hunks {
		if i != at {
			others = append(others, i)
		}
	}
	edit, err := edit.Revise(state.Answer{Hunks: others})
	move := f.moves[slices.IndexFunc(f.moves, func(move writer.Move) bool { return !move.Before.Same(move.After) })]
	move.After = move.Before.With(edit.After)
	plan.Moves = []writer.Move{move}
	plan.Extent = InPart
	return plan, err
}

// RevertChoices lists the changed files that fit a query, each followed by its hunks if it has several.
func (j Journal) RevertChoices(argument string, limit int, mask func(string) string) (choices []state.Choice) {
	query, _, _ := strings.Cut(argument, ":")
	_ = j.changedFiles(query, func(file changedFile) bool { // A store that fails is reported by whatever saves next.
		mark := ""
		if file.uncertain {
			mark = "uncertain · "
		}
		edit := file.edit(file.hasLines())
		diff := j.Files.Diff(edit)
		whole := fmt.Sprintf("%swhole file, +%d -%d", mark, diff.Added, diff.Removed)
		choices = append(choices, state.Choice{Text: diff.Path, Label: diff.Path, Detail: whole})
		if hunks := edit.Hunks(); len(hunks) > 1 {
			for _, hunk := range hunks {
				place := fmt.Sprint(diff.Path, ":", hunk.Line)
				gist := mark + cut.Head(mask(hunk.Gist), maxGist)
				choices = append(choices, state.Choice{Text: place, Label: place, Detail: gist})
			}
		}
		return len(choices) < limit
	})
	if _, line := splitPlace(argument); line > 0 { // Enter must not take the whole file for it.
		choices = slices.DeleteFunc(choices, func(c state.Choice) bool { return !strings.Contains(c.Text, argument) })
	}
	return choices[:min(len(choices), maxRevertChoices)]
}

const (
	maxGist = 72
	// maxRevertChoices bounds the rows for one file with a great many hunks. A line's number narrows them.
	maxRevertChoices = 1000
)
