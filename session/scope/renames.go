package scope

import (
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/state"
	"agentls/session/workspace"
)

// maxCompared is how many pairs of a deleted and a new file are searched for lines in common.
const maxCompared = 400

// joinRenames makes one change of a deleted file and a new one that has most of its lines.
// Git's own search would miss a file that was moved and not yet added.
func joinRenames(files *workspace.Workspace, changes []state.FileChange, public func(string) bool) []state.FileChange {
	var deleted, created []int
	for i, change := range changes {
		switch {
		case !change.Diff.Deleted && !change.Diff.Created:
		case !public(change.Diff.Path): // Another name must not show what a secret file held.
		case change.Diff.Deleted && change.Before != "" && change.Diff.Remark != tooLarge:
			deleted = append(deleted, i)
		case change.Diff.Created:
			created = append(created, i)
		}
	}
	same := func(a, b string) bool { return a == b }
	tests := []func(before, after string) bool{same, similar}
	if len(deleted)*len(created) > maxCompared {
		tests = tests[:1]
	}
	for _, matches := range tests {
		for _, i := range deleted {
			old := changes[i]
			n := slices.IndexFunc(created, func(j int) bool { return matches(old.Before, changes[j].After) })
			if n < 0 || old.Before == "" {
				continue
			}
			changes[created[n]], changes[i] = renamed(files, old, changes[created[n]]), state.FileChange{}
			created = slices.Delete(created, n, n+1)
		}
	}
	return slices.DeleteFunc(changes, func(change state.FileChange) bool { return change.Diff.Path == "" })
}

func renamed(files *workspace.Workspace, from, to state.FileChange) state.FileChange {
	path := filepath.Join(files.Root(), to.Diff.Path)
	change := files.FileChange(workspace.Edit{Path: path, Before: []byte(from.Before), After: []byte(to.After)})
	change.Diff.AddRemark("renamed from " + from.Diff.Path)
	change.Diff.AddRemark(to.Diff.Remark)
	return change
}

// similar reports whether the lines that two texts share are over half of the longer one.
func similar(before, after string) bool {
	lines := map[string]int{}
	for line := range strings.Lines(before) {
		lines[line]++
	}
	shared := 0
	for line := range strings.Lines(after) {
		if lines[line]--; lines[line] >= 0 {
			shared += len(line)
		}
	}
	return 2*shared > max(len(before), len(after))
}
