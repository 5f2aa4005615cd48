package session

import (
	"context"

	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/undo"
)

// Revert starts to take back what the session did to a file, or with a line only the hunk there.
// It ends with a caveat for the person if that happened in an editor alone.
func (s *Session) Revert(client *Client, path string, line int) (wait func() (caveat string, err error), err error) {
	var caveat string
	ended, err := s.startChore(client, "revert in", func(ctx context.Context, t *Turn) (outcome, error) {
		revert, err := t.revert(ctx, path, line)
		if err == nil && inEditorAlone(revert) {
			caveat = describeRevert(revert)
		}
		return outcome{}, err
	})
	return func() (string, error) {
		err := ended()
		return caveat, err
	}, err
}

// revertPlace is the chore of /revert, whose argument is PATH or PATH:LINE.
func revertPlace(place string) chore {
	return func(ctx context.Context, t *Turn) (outcome, error) {
		path, line := t.session.journal(t.Files).Place(place)
		revert, err := t.revert(ctx, path, line)
		if err != nil {
			return outcome{}, err
		}
		return outcome{notice: describeRevert(revert)}, nil
	}
}

func (t *Turn) revert(ctx context.Context, path string, line int) (undo.Revert, error) {
	if t.session.lacksFolder() {
		return undo.Revert{}, errNoWorktree
	}
	revert, err := t.session.journal(t.Files).Revert(path, line)
	if err == nil {
		err = t.write(ctx, "before /revert", revert.Moves, func(writeID string, made []checkpoint.Change) error {
			u := undo.Undo{ID: newID(), Reverted: revert.What}
			update := undo.Update{WriteID: writeID, Entries: revert.Entries(u.ID, made), Push: &u}
			return t.commitFiles(update, conversationChange{note: "The user reverted " + revert.What + "."})
		})
	}
	if err != nil {
		return revert, refusal("revert", err)
	}
	return revert, nil
}

func inEditorAlone(revert undo.Revert) bool { return revert.Moves[0].Buffer != nil }

func describeRevert(revert undo.Revert) string {
	text := "Reverted " + revert.What
	if inEditorAlone(revert) { // An editor may show only the first words.
		text = "Save to finish: reverted " + revert.What + " in the editor, which has unsaved changes"
	}
	if revert.Uncertain {
		text += " (" + undo.UncertainMark + ")"
	}
	return text + ". /redo takes that back."
}

func revertChoices(_ context.Context, call commandCall) []state.Choice {
	if call.lacksFolder() {
		return nil
	}
	return call.journal(call.manager.hub.Open(call.cwd, call.client.Editor)).RevertChoices(call.argument, maxChoices)
}
