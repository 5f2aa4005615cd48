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
func (c *Checker) goUsers(ctx context.Context, edits []workspace.Edit) (paths []string, all bool) {
	users, all := gousers.Find(ctx, c.Files.ReadText, edits, maxDependents)
	paths = c.oneOfEach(users, edits)
	return paths[:min(len(paths), maxDependents)], all && len(paths) <= maxDependents
}

// oneOfEach returns a file of each package that the edited files do not stand for, since gopls checks all of it.
func (c *Checker) oneOfEach(users []gousers.User, edits []workspace.Edit) []string {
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
	return slices.Concat(beside, s.ranked(), indirect)
}

// askWidely asks about some files, and then about all Go packages that some edits can break.
// It also returns their files that use what has changed.
func (c *Checker) askWidely(
	ctx context.Context, asked []string, edits []workspace.Edit,
) (report language.Report, far map[string]bool) {
	report = c.ask(ctx, backgroundWait, asked)
	if len(edits) == 0 || report.Partial != "" {
		return report, nil
	}
	users, _ := gousers.Find(ctx, c.Files.ReadText, edits, math.MaxInt)
	far = map[string]bool{}
	for _, user := range users {
		for _, path := range user.Mentions {
			far[path] = true
		}
	}
	checked := func(path string) bool { return slices.Contains(report.Checked, path) }
	paths := slices.DeleteFunc(c.oneOfEach(users, edits), checked)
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
	return report, far
}
