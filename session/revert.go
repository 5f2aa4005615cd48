package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/workspace"
)

// Revert starts to take back what the session did to a file, or with a line only the hunk there.
func (s *Session) Revert(client *Client, path string, line int) (wait func() error, err error) {
	return s.startChore(client, "revert in", func(ctx context.Context, t *Turn) (outcome, error) { return t.revert(ctx, path, line) })
}

// revertPlace is the chore of /revert, whose argument is PATH or PATH:LINE.
func revertPlace(place string) chore {
	return func(ctx context.Context, t *Turn) (outcome, error) {
		if path, line := splitPlace(place); line > 0 {
			if histories, _ := t.session.histories(); histories[t.locate(place)] == nil { // Else it is all a file's name.
				return t.revert(ctx, path, line)
			}
		}
		return t.revert(ctx, place, 0)
	}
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
func (t *Turn) locate(path string) string {
	return filepath.Join(t.Files.Resolve(filepath.Dir(path)), filepath.Base(path))
}

func (t *Turn) revert(ctx context.Context, path string, line int) (outcome, error) {
	s := t.session
	histories, err := s.histories()
	if err != nil {
		return outcome{}, err
	}
	unchanged := state.ReasonInvalidParams.Errorf("%s is not among this session's changes; /changes lists them", path)
	history := histories[t.locate(path)]
	if history == nil {
		return outcome{}, unchanged
	}
	file, err := s.compare(t.Files, history)
	if err != nil {
		return outcome{}, refusal("revert "+path, err)
	} else if file.back.Before.Same(file.back.After) {
		return outcome{}, unchanged
	}
	move, err := file.without(path, line)
	if err != nil {
		return outcome{}, err
	}
	// As part of the file's last turn, it is no obstacle to undoing that.
	moves := []checkpoint.Change{move}
	if err := t.restore(ctx, moves, func() error { return s.manager.store.AddEntries(s.id, entriesOf(file.lastTurn, false, moves)) }); err != nil {
		return outcome{}, err
	}
	what := "the changes to " + t.Files.Display(move.Path)
	if line > 0 {
		what = fmt.Sprintf("the change near line %d of %s", line, t.Files.Display(move.Path))
	}
	t.update(func(s *Session) { s.note("The user reverted " + what + ".") })
	return outcome{notice: "Reverted " + what}, nil
}

// without returns the move that takes out the hunk at a line, or with 0 the whole change.
func (f changedFile) without(name string, line int) (checkpoint.Change, error) {
	move, edit := f.back, f.edit(f.hasLines())
	hunks := edit.Hunks()
	at := slices.IndexFunc(hunks, func(h workspace.Hunk) bool { return h.First <= line && line <= h.Last })
	switch whole := line == 0 || len(hunks) == 1; {
	case line != 0 && at < 0:
		return move, state.ReasonInvalidParams.Errorf("this session changed nothing at line %d of %s", line, name)
	case f.tangled:
		return move, refusal("revert", checkpoint.Conflicts{name})
	case f.guessed && move.After.Kind == checkpoint.Absent:
		return move, state.ReasonNoCheckpoint.Errorf("no checkpoint shows that %s is new, so it stays; delete it yourself if it is", name)
	case whole:
		return move, nil
	}
	var others []int
	for i := range hunks {
		if i != at {
			others = append(others, i)
		}
	}
	edit, err := edit.Revise(state.Answer{Hunks: others})
	move.After = move.Before.With(edit.After)
	return move, err
}

// revertChoices lists the changed files, each followed by its hunks if it has several.
func revertChoices(_ context.Context, call commandCall) (choices []state.Choice) {
	files := call.manager.hub.Open(call.cwd, call.client.Editor)
	query, _, _ := strings.Cut(call.argument, ":")
	_ = call.changedFiles(files, query, func(file changedFile) bool { // A store that fails is reported by whatever saves next.
		edit := file.edit(file.hasLines())
		diff := files.Diff(edit)
		choices = append(choices, state.Choice{Text: diff.Path, Label: diff.Path, Detail: fmt.Sprintf("whole file, +%d -%d", diff.Added, diff.Removed)})
		if hunks := edit.Hunks(); len(hunks) > 1 {
			for _, hunk := range hunks {
				place := fmt.Sprint(diff.Path, ":", hunk.Line)
				choices = append(choices, state.Choice{Text: place, Label: place, Detail: headline(hunk.Gist)})
			}
		}
		return len(choices) < maxChoices
	})
	if _, line := splitPlace(call.argument); line > 0 { // Enter must not take the whole file for it.
		choices = slices.DeleteFunc(choices, func(c state.Choice) bool { return !strings.Contains(c.Text, call.argument) })
	}
	return choices
}
