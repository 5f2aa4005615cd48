package policy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/repo"
	"agentls/session/secret"
	"agentls/session/workspace"
)

// searchesHidden tells whether a search of a folder would come to a file that is not free to read.
func (j judge) searchesHidden(folder string, s subject) bool {
	if j.Env.Get("RIPGREP_CONFIG_PATH") != "" || j.Env.Get("GREP_OPTIONS") != "" {
		s.skips = nil
	}
	return slices.ContainsFunc(j.hiddenFiles(), func(file string) bool {
		file = workspace.RealPath(file)
		inside := workspace.Holds(fold(folder), fold(file))
		return inside && exists(file) && (s.skips == nil || secret.IsFolder(file) || !s.skips(file))
	})
}

// skipped returns a test for the files that a search is sure to leave out, or nil.
func skipped(program string, a arguments) func(file string) bool {
	included := a.values("--include")
	switch {
	case program == "rg" && !a.has("--iglob"):
		excludes := func(glob string) bool { return strings.HasPrefix(glob, "!") }
		globs := slices.DeleteFunc(a.values("-g --glob"), excludes)
		if len(globs) > 0 {
			return matchesNone(globs)
		}
		// A file type brings back hidden files, and the type sh includes .env.
		includesEnv := func(fileType string) bool { return among("sh all", fileType) }
		if !a.has("-u. --hidden") && !slices.ContainsFunc(a.values("-t --type"), includesEnv) {
			return func(file string) bool { return strings.HasPrefix(filepath.Base(file), ".env") && !unignored(file) }
		}
	case len(included) > 0 && !a.has("--exclude"):
		return matchesNone(included)
	}
	return nil
}

// matchesNone trusts only globs such as *.go, which mean the same to every program.
func matchesNone(globs []string) func(file string) bool {
	return func(file string) bool {
		return all(globs, func(glob string) bool {
			end := strings.TrimPrefix(glob, "*")
			return !strings.ContainsAny(end, `*?[{\/`) && !strings.HasSuffix(fold(file), fold(end))
		})
	}
}

// unignored tells whether a line such as !.env may make ripgrep search a hidden file.
func unignored(file string) bool {
	for _, dir := range append(repo.Above(filepath.Dir(file)), filepath.Dir(file)) {
		for _, name := range []string{".gitignore", ".ignore", ".rgignore"} {
			text, _ := os.ReadFile(filepath.Join(dir, name)) // Most folders have none.
			for line := range strings.Lines(workspace.Plain(string(text))) {
				pattern, negated := strings.CutPrefix(strings.TrimSpace(line), "!")
				if matches, _ := path.Match(path.Base(pattern), filepath.Base(file)); negated && matches {
					return true
				}
			}
		}
	}
	return false
}
