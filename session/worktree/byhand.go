package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/diff"
	"agentls/session/checkpoint"
	"agentls/session/workspace"
)

// mergedByHand reports whether someone has resolved a conflict in the worktree, with no update. The text alone cannot
// tell: the agent may have written the person's line too, beside its own version of one that they have deleted.
// So the worktree must have lacked their lines when the conflict was first met, which this notes.
func (g Git) mergedByHand(change checkpoint.Change, theirs checkpoint.Version) bool {
	if theirs.Kind != checkpoint.File || change.After.Kind != checkpoint.File {
		return false
	}
	met := filepath.Join(g.kept("conflicts"), change.Before.Digest+"-"+theirs.Digest)
	if hasTheirLines(change, theirs) {
		return exists(met)
	}
	if os.MkdirAll(filepath.Dir(met), 0o700) == nil {
		_ = os.WriteFile(met, nil, 0o600) // Without it, the person is asked again.
	}
	return false
}

// hasTheirLines reports whether the worktree's text has each line that the person has written, and none that
// they have replaced. A mere deletion of theirs leaves no such trace.
func hasTheirLines(change checkpoint.Change, theirs checkpoint.Version) bool {
	if !workspace.IsText(theirs.Content) || !workspace.IsText(change.After.Content) {
		return false
	}
	base, text := string(change.Before.Content), string(theirs.Content)
	further := diff.Lines(text, string(change.After.Content))
	shift := 0
	for _, own := range diff.Lines(base, text) {
		start := own.Start + shift
		end := start + len(own.New)
		shift += len(own.New) - (own.End - own.Start)
		takesBack := func(c diff.Change) bool {
			return c.Start < end && c.End > start || shareALine(c.New, base[own.Start:own.End])
		}
		if strings.TrimSpace(own.New) == "" || slices.ContainsFunc(further, takesBack) {
			return false
		}
	}
	return base != text
}

func shareALine(a, b string) bool {
	lines := map[string]bool{}
	for line := range strings.Lines(b) {
		lines[line] = strings.TrimSpace(line) != ""
	}
	return slices.ContainsFunc(slices.Collect(strings.Lines(a)), func(line string) bool { return lines[line] })
}
