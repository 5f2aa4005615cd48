package diagnose

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"time"

	"agentls/session/diagnose/gousers"
	"agentls/session/language"
	"agentls/session/workspace"
)

// goSearchWait bounds the search for Go packages while an edit waits. The background finishes it.
const goSearchWait = 500 * time.Millisecond

func isGo(path string) bool { return familyOf(path) == ".go" }

// goUsers returns a file of each Go package that some edits can break, the likeliest first, and whether that is all.
// gopls checks the whole package of a file that it is shown.
func (c *Checker) goUsers(ctx context.Context, edits []workspace.Edit, limit int) (paths []string, all bool) {
	users, all := gousers.Find(ctx, c.Files.ReadText, edits, limit)
	edited, readable := pathsOf(edits), c.readable()
	s := newSearch(edited, touchedBy(edits))
	var beside, others []string
	for _, user := range users {
		stays := func(e workspace.Edit) bool { return !e.Created && !e.Deleted && slices.Contains(user.Files, e.Path) }
		i := slices.IndexFunc(user.Files, func(path string) bool { return !s.edited[path] && readable(path) })
		switch {
		case i < 0 || slices.ContainsFunc(edits, stays):
		case s.folders[filepath.Dir(user.Files[i])]:
			beside = append(beside, user.Files[i])
		default:
			others = append(others, user.Files[i])
			s.add(user.Files[i], user.Text)
		}
	}
	indirect := slices.DeleteFunc(others, func(path string) bool { return s.uses[path] != nil })
	paths = slices.Concat(beside, s.ranked(), indirect)
	return paths[:min(len(paths), limit)], all && len(paths) <= limit
}

// askWidely asks about some files, and then about all Go packages that some edits can break.
// It also returns the folders of those.
func (c *Checker) askWidely(
	ctx context.Context, asked []string, edits []workspace.Edit,
) (report language.Report, folders map[string]bool) {
	report = c.ask(ctx, backgroundWait, asked)
	if len(edits) == 0 || report.Partial != "" {
		return report, nil
	}
	paths, _ := c.goUsers(ctx, edits, math.MaxInt)
	folders = map[string]bool{}
	for _, path := range paths {
		folders[filepath.Dir(path)] = true
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(report.Checked, path) })
	for some := range slices.Chunk(paths, maxDependents) { // A server holds in memory all that it is shown.
		more := c.ask(ctx, backgroundWait, some)
		if report.Partial = more.Partial; more.Partial != "" {
			break
		}
		known := func(d language.Diagnostic) bool { return slices.Contains(more.Checked, d.Path) }
		unchecked := func(d language.Diagnostic) bool { return !known(d) }
		report.Diagnostics = slices.Concat(
			slices.DeleteFunc(report.Diagnostics, known), slices.DeleteFunc(more.Diagnostics, unchecked))
		report.Checked = append(report.Checked, more.Checked...)
	}
	return report, folders
}
