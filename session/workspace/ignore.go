package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentls/internal/base/repo"

	"github.com/git-pkgs/gitignore"
)

// ignoreFile is a file in gitignore's format, with the folder that its rules start at.
type ignoreFile struct{ dir, text string }

// IgnoreRules are those in force in one folder.
type IgnoreRules struct {
	// top is the folder that paths are matched from.
	top string
	// files has the weakest first.
	files   []ignoreFile
	matcher func() *gitignore.Matcher
	config  gitConfig
}

// Equal reports whether two sets of rules were read from the same texts.
func (r IgnoreRules) Equal(other IgnoreRules) bool { return slices.Equal(r.files, other.files) }

// Ignores judges an entry of the folder by the patterns alone.
func (r IgnoreRules) Ignores(path string, isDir bool) bool {
	return len(r.files) > 0 && r.matcher().MatchPath(r.relative(path), isDir)
}

func (r IgnoreRules) relative(path string) string {
	return r.fold(strings.TrimPrefix(filepath.ToSlash(path[len(r.top):]), "/"))
}

func (r IgnoreRules) fold(text string) string {
	if r.config.ignoreCase {
		return strings.ToLower(text)
	}
	return text
}

// with adds the rules in a file, which start at dir.
func (r IgnoreRules) with(dir, file string) IgnoreRules {
	content, _ := readDisk(file) // Like git, do without a file that cannot be read.
	return r.withText(dir, string(content))
}

func (r IgnoreRules) withText(dir, text string) IgnoreRules {
	if text == "" {
		return r
	}
	r.files = append(slices.Clip(r.files), ignoreFile{dir, text})
	r.matcher = sync.OnceValue(func() *gitignore.Matcher {
		matcher := gitignore.New("")
		for _, f := range r.files {
			matcher.AddPatterns([]byte(r.fold(f.text)), r.relative(f.dir))
		}
		return matcher
	})
	return r
}

// afresh returns the rules that hold at the top of a tree: the person's global excludes.
func (r IgnoreRules) afresh(top string) IgnoreRules {
	return IgnoreRules{top: top, config: r.config}.with(top, r.config.excludes)
}

// Entering adds the rules that a folder brings. A repository starts afresh.
func (r IgnoreRules) Entering(dir string, isRepository, hasIgnoreFile bool) IgnoreRules {
	if isRepository {
		r = r.afresh(dir).with(dir, repo.Excludes(dir))
	}
	if hasIgnoreFile {
		r = r.with(dir, filepath.Join(dir, ".gitignore"))
	}
	return r
}

// InheritedRules returns the project's own rules for dir, without the person's global excludes.
func (w *Workspace) InheritedRules(dir string) IgnoreRules {
	return w.inherited(dir, gitConfig{})
}

// inherited returns the rules that the folders above dir bring, up to its repository, or outside one
// up to the workspace's root. They do not ignore dir itself, since it was asked for.
func (w *Workspace) inherited(dir string, config gitConfig) (rules IgnoreRules) {
	parents := repo.Above(dir)
	if parents == nil && Holds(w.root, dir) && !repo.IsTop(dir) {
		for parent := dir; len(parent) > len(w.root); {
			parent = filepath.Dir(parent)
			parents = append(parents, parent)
		}
	}
	rules.config = config
	if len(parents) == 0 {
		return rules.afresh(dir)
	}
	rules = rules.afresh(parents[len(parents)-1])
	for _, parent := range slices.Backward(parents) {
		rules = rules.Entering(parent, repo.IsTop(parent), true)
	}
	var exceptions strings.Builder
	for ; len(dir) > len(rules.top); dir = filepath.Dir(dir) {
		exceptions.WriteString("!" + repo.IgnorePattern(rules.relative(dir)) + "/\n")
	}
	return rules.withText(rules.top, exceptions.String())
}
