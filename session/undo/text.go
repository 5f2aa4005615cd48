package undo

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/session/checkpoint"
	"agentls/session/retry"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/session/writer"
)

const notCovered = "\nWhat commands did to ignored files, files over 16 MiB, .git or anything outside the folder stays."

// Prompt returns the text that started an undo's first turn, or "" if it has none.
func (u Undo) Prompt() string {
	if len(u.Items) == 0 {
		return ""
	}
	return u.Items[0].Text
}

func (u Undo) describe() string {
	if u.Reverted != "" {
		return u.Reverted
	}
	text := `"` + cut.Headline(u.Prompt()) + `"`
	later := len(u.Turns) - 1
	for _, item := range u.Items {
		if item.Kind == state.ItemUser && item.Text == retry.Command {
			later--
		}
	}
	if later > 0 {
		text += " and " + english.Plural(later, "later turn", "")
	}
	return text
}

// Moved sorts moves by what they do to files. Folders go without saying.
func Moved(files *workspace.Workspace, moves []writer.Move) (undone state.Undone) {
	for _, move := range moves {
		path := files.Display(move.Path)
		switch {
		case !move.ConcernsFile():
		case move.Origin == checkpoint.Unsaved:
			undone.Unsaved = append(undone.Unsaved, path)
		case move.After.Digest == "":
			undone.Removed = append(undone.Removed, path)
		default:
			undone.Restored = append(undone.Restored, path)
		}
	}
	undone.Unsaved = slices.Compact(undone.Unsaved) // Several editors may have one file.
	return undone
}

func describeUndone(u state.Undone) string {
	marked := func(paths []string) []string {
		paths = slices.Clone(paths)
		for i, path := range paths {
			if _, found := slices.BinarySearch(u.Uncertain, path); found {
				paths[i] += " (uncertain)"
			}
		}
		return paths
	}
	const inEditor = "Restored in the editor, which has unsaved changes; the disk follows when you save"
	text := cut.Listing("Restored", marked(u.Restored)) +
		cut.Listing(inEditor, marked(u.Unsaved)) +
		cut.Listing("Removed", marked(u.Removed)) +
		cut.Listing("Not taken back", u.Left)
	if len(u.Uncertain) > 0 {
		text += "\nAn uncertain change may have been your own; /recover has it."
	}
	if u.Consumed != "" {
		text += "\n" + whyLeft(u.Consumed) + "."
	}
	return text
}

func whyLeft(consumed string) string {
	return "A command used up " + consumed + ", which undo cannot put back, so what it made is left in place"
}

func (p Preview) describe() string {
	text := cut.Listing("Edited by the agent's tools", p.Exact) +
		cut.Listing("Uncertain: changed meanwhile, by a command, a hosted agent or you", p.Meanwhile) +
		cut.Listing("Changed while another session worked here too, so left alone", p.Shared) +
		cut.Listing(whyLeft(p.Consumed), p.Results) +
		cut.Listing("Not covered", p.Uncovered)
	if p.Gap != "" {
		text += "\nA checkpoint is missing, so other changes may stay: " + p.Gap + ". /recover lists earlier versions."
	}
	return text + notCovered
}
