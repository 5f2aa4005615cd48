package session

import (
	"context"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"agentls/session/checkpoint"
	"agentls/session/state"
)

// maxTicks is how many files a question offers. Past it, the rest are one choice.
const maxTicks = 300

const notCovered = "\nWhat commands did to ignored files, files over 16 MiB, .git or anything outside the folder stays."

const (
	optionLeaveOut = "leaveOut"
	optionShared   = "shared"
)

// selection is what an undo takes back.
type selection struct {
	changes []checkpoint.Change
	// left names the files whose changes stay.
	left []string
}

// preview is what the turns of an undo did, by how it is known.
type preview struct {
	exact, meanwhile, shared, uncovered []string
	gap                                 string
}

// review picks the changes to take back. It asks the person unless all are known exactly.
func (t *Turn) review(ctx context.Context, undo Undo) (selection, error) {
	s := t.session
	entries, err := s.standing()
	if err != nil {
		return selection{}, err
	}
	gaps, err := s.manager.store.Gaps(s.id)
	if err != nil {
		return selection{}, err
	}
	changes := changesOf(entries, func(e Entry) bool { return slices.Contains(undo.Turns, e.TurnID) })
	p := preview{
		exact: t.pathsOf(changes, checkpoint.Exact, checkpoint.Unsaved), meanwhile: t.pathsOf(changes, checkpoint.Meanwhile),
		shared: t.pathsOf(changes, checkpoint.Shared), uncovered: t.pathsOf(changes, checkpoint.Uncovered, checkpoint.Reported),
	}
	if i := slices.IndexFunc(undo.Turns, func(turnID string) bool { return gaps[turnID] != "" }); i >= 0 {
		p.gap = gaps[undo.Turns[i]]
	}
	var leftOut, added []string
	switch {
	case t.prompt.Unattended && p.gap != "":
		return selection{}, state.ReasonNoCheckpoint.Errorf(
			"cannot undo: a checkpoint is missing (%s), so nothing was changed; /undo in a chat offers to take back what is known", p.gap)
	case !t.prompt.Unattended && (len(p.meanwhile)+len(p.shared) > 0 || p.gap != ""):
		if leftOut, added, err = t.confirmUndo(ctx, undo, p); err != nil {
			return selection{}, err
		}
	}
	return t.selected(changes, leftOut, added), nil
}

func (t *Turn) selected(changes []checkpoint.Change, leftOut, added []string) (chosen selection) {
	for _, change := range changes {
		path := t.Files.Display(change.Path)
		taken := change.Origin == checkpoint.Exact || change.Origin == checkpoint.Unsaved ||
			change.Origin == checkpoint.Meanwhile && !sortedHas(leftOut, path) ||
			change.Origin == checkpoint.Shared && sortedHas(added, path)
		if taken {
			chosen.changes = append(chosen.changes, change)
		} else if worthNaming(change) {
			chosen.left = append(chosen.left, path)
		}
	}
	slices.Sort(chosen.left)
	chosen.left = slices.Compact(chosen.left)
	return chosen
}

func sortedHas(paths []string, path string) bool {
	_, found := slices.BinarySearch(paths, path)
	return found
}

func worthNaming(c checkpoint.Change) bool {
	return concernsFile(c) || c.Origin == checkpoint.Uncovered
}

// pathsOf returns the files of the changes with these origins, in order.
func (t *Turn) pathsOf(changes []checkpoint.Change, origins ...checkpoint.Origin) (paths []string) {
	for _, change := range changes {
		if slices.Contains(origins, change.Origin) && worthNaming(change) {
			paths = append(paths, t.Files.Display(change.Path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (p preview) String() string {
	text := listed("Edited by the agent's tools", p.exact) +
		listed("Changed meanwhile, by a command, a hosted agent or you", p.meanwhile) +
		listed("Changed while another session worked here too, so left alone", p.shared) +
		listed("Not covered", p.uncovered)
	if p.gap != "" {
		text += "\nA checkpoint is missing, so other changes may stay: " + p.gap
	}
	return text + notCovered
}

// confirmUndo shows the preview, and returns the files that the person leaves out and the shared ones that they add.
func (t *Turn) confirmUndo(ctx context.Context, undo Undo, p preview) (leftOut, added []string, err error) {
	var shown string
	t.update(func(s *Session) {
		shown = s.notice("", state.ItemDone, "Undo takes back "+undo.describe()+"."+p.String())
	})
	defer t.update(func(s *Session) { s.remove(shown) })
	for {
		options := []state.Option{{ID: state.OptionAllow, Label: "Undo"}}
		if len(p.meanwhile) > 0 {
			options = append(options, state.Option{ID: optionLeaveOut, Label: "Leave out files that changed meanwhile…"})
		}
		if len(p.shared) > 0 {
			options = append(options, state.Option{ID: optionShared, Label: "Add files that may be another session's…"})
		}
		title := "Undo " + undo.describe() + "?"
		if len(leftOut)+len(added) > 0 {
			title += " With " + english.Plural(len(leftOut), "file", "") + " left out and " + strconv.Itoa(len(added)) + " added."
		}
		answer, err := t.choose(ctx, title, false, append(options, state.Option{ID: state.OptionDeny, Label: "Cancel"}))
		switch {
		case slices.Contains(answer, optionLeaveOut):
			leftOut, err = t.tick(ctx, "Which files keep what changed meanwhile?", p.meanwhile)
		case slices.Contains(answer, optionShared):
			added, err = t.tick(ctx, "Which of these are taken back too?", p.shared)
		default:
			return leftOut, added, err
		}
		if err != nil || len(p.meanwhile) == 0 || len(p.shared) == 0 {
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
