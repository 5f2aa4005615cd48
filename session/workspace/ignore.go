package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreRule is one line of a file in gitignore's format.
type ignoreRule struct {
	// base is the length of the path, with its separator, of the folder that the rule starts at.
	base                        int
	glob                        string
	negated, dirsOnly, anchored bool
}

// IgnoreRules are those in force in one folder, weakest first.
type IgnoreRules []ignoreRule

// Ignores judges an entry of the folder. Its parents were judged on the way down.
func (rules IgnoreRules) Ignores(path, name string, isDir bool) bool {
	for _, rule := range slices.Backward(rules) {
		subject := name
		if rule.anchored {
			subject = filepath.ToSlash(path[rule.base:])
		}
		if (isDir || !rule.dirsOnly) && doublestar.MatchUnvalidated(rule.glob, subject) {
			return !rule.negated
		}
	}
	return false
}

// with adds the rules in a file, which start at dir.
func (rules IgnoreRules) with(dir, file string) IgnoreRules {
	content, _ := readDisk(file) // Like git, do without a file that cannot be read.
	rules = slices.Clip(rules)
	for line := range strings.SplitSeq(Plain(string(content)), "\n") {
		if rule, ok := parseIgnoreRule(line); ok {
			rule.base = len(filepath.Join(dir, "x")) - 1
			rules = append(rules, rule)
		}
	}
	return rules
}

func parseIgnoreRule(line string) (rule ignoreRule, ok bool) {
	glob := strings.TrimRight(line, " ")
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	glob, rule.negated = strings.CutPrefix(glob, "!")
	glob, rule.dirsOnly = strings.CutSuffix(glob, "/")
	rule.anchored = strings.Contains(glob, "/")
	// Unlike doublestar, git has no braces, and its "a/**" leaves out "a" itself.
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	rule.glob = strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(glob, "/"), "{", `\{`), "}", `\}`)
	return rule, rule.glob != "" && line[0] != '#' && doublestar.ValidatePattern(rule.glob)
}

// Entering adds the rules that a folder brings. A repository starts afresh.
func (rules IgnoreRules) Entering(dir string, isRepository, hasIgnoreFile bool) IgnoreRules {
	if isRepository {
		rules = IgnoreRules{}.with(dir, filepath.Join(commonGitDir(dir), "info", "exclude"))
	}
	if hasIgnoreFile {
		rules = rules.with(dir, filepath.Join(dir, ".gitignore"))
	}
	return rules
}

// InheritedRules returns the rules that the folders above dir bring, up to its
// repository, or outside one up to the workspace's root.
func (w *Workspace) InheritedRules(dir string) IgnoreRules {
	var parents []string
	for !IsRepository(dir) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		parents = append(parents, dir)
	}
	if !IsRepository(dir) {
		parents = parents[:slices.Index(parents, w.root)+1]
	}
	var rules IgnoreRules
	for _, parent := range slices.Backward(parents) {
		rules = rules.Entering(parent, IsRepository(parent), true)
	}
	return rules
}
