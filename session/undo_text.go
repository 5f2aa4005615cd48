package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/checkpoint"
	"agentls/session/state"
	"agentls/session/undo"
	"agentls/session/workspace"
	"agentls/session/writer"
)

const notCovered = "\nWhat commands did to ignored files, files over 16 MiB, .git or anything outside the folder stays."

// promptOf returns the text that started an undo's first turn, or "" if it has none.
func promptOf(u undo.Undo) string {
	if len(u.Items) == 0 {
		return ""
	}
	return u.Items[0].Text
}

func describeUndo(u undo.Undo) string {
	if u.Reverted != "" {
		return u.Reverted
	}
	text := `"` + headline(promptOf(u)) + `"`
	if later := len(u.Turns) - 1; later > 0 {
		text += " and " + english.Plural(later, "later turn", "")
	}
	return text
}

// moved sorts moves by what they do to files. Folders go without saying.
func moved(files *workspace.Workspace, moves []writer.Move) (undone state.Undone) {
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
	text := listed("Restored", marked(u.Restored)) +
		listed("Restored in the editor, which has unsaved changes; the disk follows when you save", marked(u.Unsaved)) +
		listed("Removed", marked(u.Removed)) +
		listed("Not taken back", u.Left)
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

func describePreview(p undo.Preview) string {
	text := listed("Edited by the agent's tools", p.Exact) +
		listed("Uncertain: changed meanwhile, by a command, a hosted agent or you", p.Meanwhile) +
		listed("Changed while another session worked here too, so left alone", p.Shared) +
		listed(whyLeft(p.Consumed), p.Results) +
		listed("Not covered", p.Uncovered)
	if p.Gap != "" {
		text += "\nA checkpoint is missing, so other changes may stay: " + p.Gap + ". /recover lists earlier versions."
	}
	return text + notCovered
}

// listed returns a line that names paths, or "" if there are none.
func listed(heading string, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return "\n" + heading + ": " + strings.ReplaceAll(strings.Join(firstOf(paths, 20), ", "), "\n", `\n`)
}

func firstOf(paths []string, limit int) []string {
	if len(paths) <= limit {
		return paths
	}
	return append(paths[:limit:limit], fmt.Sprintf("and %d more", len(paths)-limit))
}
