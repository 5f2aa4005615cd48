package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentls/session/workspace"
)

// Restricted returns the files and folders that deny and ask rules of a kind cover now, for a
// sandbox to protect. A pattern with ** before its end is looked for in the workspace alone.
func (p Policy) Restricted(kind Kind) (paths []string) {
	j, err := newJudge(p)
	if err != nil {
		return nil // Judge refuses every action then.
	}
	var deep []func(file string) bool
	for _, r := range slices.Concat(j.deny, j.ask) {
		if r.Kind != kind {
			continue
		}
		base, glob := j.anchor(r.Pattern)
		switch glob = strings.TrimSuffix(glob, "/**"); {
		case glob == "" || glob == "**":
			paths = append(paths, base)
		case strings.Contains(glob, "**"):
			deep = append(deep, func(file string) bool { return globs(base, glob, file) })
		default:
			names, _ := doublestar.Glob(os.DirFS(base), glob) // The rule has been checked.
			for _, name := range names {
				paths = append(paths, filepath.Join(base, name))
			}
		}
	}
	if len(deep) > 0 {
		paths = append(paths, search(workspace.RealPath(p.Root), deep)...)
	}
	return paths
}

func search(root string, tests []func(file string) bool) (found []string) {
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, _ error) error {
		matches := slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(file) })
		if matches {
			found = append(found, file)
		}
		if entry != nil && entry.IsDir() && (matches || entry.Name() == ".git") {
			return fs.SkipDir
		}
		return nil
	})
	return found
}
