package policy

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentls/internal/base/rule"
	"agentls/session/state"
	"agentls/session/workspace"
)

// file judges reading or changing a file, whose path is as the agent wrote it.
func (j judge) file(kind Kind, written string) Verdict {
	written = under(j.Root, written)
	target := workspace.RealPath(written)
	shown, inside := workspace.Within(j.root, target)
	if !inside {
		shown = filepath.ToSlash(target)
	}
	what := "reading " + shown
	if kind == Edit {
		what = "writing to " + shown
	}
	if j.letsBrowsersIn(target) {
		return refuse("%s is denied in every mode, since that folder decides which browsers get in", what)
	}
	verdict, restricted := j.restricted(kind, what, func(r rule.Rule) bool { return j.restricts(r, written, target) })
	switch {
	case kind == Edit && j.Mode == state.ModePlan && verdict.Decision != Deny:
		return refuse("%s is denied in plan mode, which changes no files", what)
	case verdict.Decision == Deny:
		return verdict
	}
	if kind == Read {
		if onSecret, listed := j.secret(written, target, shown); listed {
			return onSecret.and(verdict)
		}
	}
	switch {
	case restricted:
		return verdict
	case kind == Read && inside, j.confined:
		return allowed()
	}
	protected := kind == Edit && j.protects(written, target)
	if j.Mode == state.ModeEdit && inside && !protected {
		return allowed()
	}
	permits := func(r rule.Rule) bool { return j.permits(r, target, protected) }
	if j.allow.has(kind, permits) || j.borrowsFile(kind, written, target) {
		return allowed()
	}
	return askFor(what, rule.Rule{Kind: kind, Pattern: rule.EscapePath(shown)})
}

// permits tells whether an allow rule covers a resolved path. A link in the
// workspace does not stretch a rule, and no wildcard reaches into what is protected.
func (j judge) permits(r rule.Rule, target string, protected bool) bool {
	base, glob := j.anchorAllow(r.Pattern)
	// The workspace may itself lie below a protected name, as Claude Code's worktrees do.
	return globs(base, glob, target) && (!protected || !workspace.Holds(base, j.root) && j.isProtected(base))
}

// restricts tells whether a deny or ask rule covers a file or a folder above it,
// under any of its names and in any case.
func (j judge) restricts(r rule.Rule, written, target string) bool {
	base, glob := j.anchor(r.Pattern)
	if rest, inside := workspace.Within(j.Root, written); inside {
		written = filepath.Join(j.root, rest)
	}
	covers := func(base, file string) bool {
		base, glob, file := strings.ToLower(base), strings.ToLower(glob), strings.ToLower(file)
		return globs(base, glob, file) || globs(base, path.Join(glob, "**"), file)
	}
	return covers(base, written) || covers(workspace.RealPath(base), target)
}

// globs tells whether a glob below base matches a file. The empty glob matches base itself.
func globs(base, glob, file string) bool {
	rest, inside := workspace.Within(base, file)
	if rest == "." {
		return glob == "" || glob == "**"
	}
	return inside && doublestar.MatchUnvalidated(glob, rest)
}

// anchor splits a pattern into the absolute path that it spells out and a glob below that.
func (j judge) anchor(pattern string) (base, glob string) {
	start := j.root
	if rest, ok := strings.CutPrefix(pattern+"/", "~/"); ok {
		start, pattern = workspace.RealPath(j.Home), "./"+strings.TrimSuffix(rest, "/")
	}
	if strings.HasSuffix(pattern, "/") || pattern == "." {
		pattern += "/**"
	}
	base, glob = rule.SplitPath(path.Clean(pattern))
	return filepath.Clean(under(start, filepath.FromSlash(base))), glob
}

// anchorAllow is anchor for an allow rule. It follows the links in a base outside the workspace, but not those
// inside, which an agent could have made.
func (j judge) anchorAllow(pattern string) (base, glob string) {
	base, glob = j.anchor(pattern)
	if !workspace.Holds(j.root, base) {
		base = workspace.RealPath(base)
	}
	return base, glob
}

// under makes a path absolute without cleaning it: link/.. is not where the link is.
func under(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	if file != "" && os.IsPathSeparator(file[0]) {
		return filepath.VolumeName(dir) + file
	}
	return dir + string(filepath.Separator) + file
}

// fold removes case where file systems usually ignore it.
func fold(name string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(name)
	}
	return name
}
