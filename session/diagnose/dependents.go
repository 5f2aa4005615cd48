package diagnose

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentls/session/workspace"
)

const (
	// maxDependents bounds the files that are checked beside those of an edit.
	maxDependents = 16
	// searchWait bounds the search for them. It starts nearby, so a large repository loses only its far parts.
	searchWait = 200 * time.Millisecond
	// maxSearched is the size of the largest file that is searched. Larger ones are generated.
	maxSearched = 512 << 10
)

// families are the endings of source files. Those of one family can import each other.
var families = [][]string{
	{".go"}, {".py", ".pyi"}, {".rs"}, {".java", ".kt"}, {".cs"}, {".rb"}, {".php"}, {".lua"}, {".swift"}, {".zig"},
	{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"},
	{".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m", ".mm"},
}

// family returns the first ending of a file's family, or its own ending if that is of none.
func family(path string) (ending string, known bool) {
	ending = strings.ToLower(filepath.Ext(path))
	for _, endings := range families {
		if slices.Contains(endings, ending) {
			return endings[0], true
		}
	}
	return ending, false
}

func familyOf(path string) string {
	ending, _ := family(path)
	return ending
}

// IsSource reports whether a file has the ending of a common programming language.
func IsSource(path string) bool {
	_, known := family(path)
	return known
}

func moduleOf(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}

// dependentsOf returns the files to check beside those of some edits, and notes what that leaves out.
func (c *Checker) dependentsOf(ctx context.Context, b *Baseline, edits []workspace.Edit) []string {
	var inGo, others []workspace.Edit
	for _, edit := range edits {
		switch {
		case b.whole.have(edit.Path):
		case isGo(edit.Path):
			inGo = append(inGo, edit)
		case !edit.Created:
			others = append(others, edit)
		}
	}
	var paths []string
	paths, b.unchecked = c.dependents(ctx, pathsOf(others), touchedBy(others))
	if len(inGo) == 0 {
		return paths
	}
	ctx, cancel := context.WithTimeout(ctx, goSearchWait)
	defer cancel()
	users, all := c.goUsers(ctx, inGo)
	if !all {
		b.wide = append(b.wide, inGo...)
	}
	return append(paths, users...)
}

// dependents returns the files that some edits most likely break, and how many more there are. Many servers check
// only the files that they are shown. A dependent uses a name that the edits touch, and lies beside one of their
// files, or names it or its folder, as an import does.
func (c *Checker) dependents(ctx context.Context, edited []string, touched words) (paths []string, more int) {
	if len(edited) == 0 {
		return nil, 0
	}
	ctx, cancel := context.WithTimeout(ctx, searchWait)
	defer cancel()
	s := newSearch(edited, touched)
	for path := range c.outwards(ctx, filepath.Dir(edited[0])) {
		if !s.families[familyOf(path)] || s.edited[path] {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Size() > maxSearched {
			continue
		}
		if content, err := c.Files.ReadText(path); err == nil {
			s.read(path, string(content))
		}
	}
	readable := c.readable()
	for i, path := range s.ranked() {
		if len(paths) == maxDependents {
			return paths, len(s.uses) - i
		}
		if readable(path) {
			paths = append(paths, path)
		}
	}
	return paths, 0
}

// outwards yields the workspace's files that git does not ignore, from those under a folder up to the root's.
func (c *Checker) outwards(ctx context.Context, dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		root, done := c.Files.Root(), ""
		for ; workspace.Holds(root, dir) && done != dir && ctx.Err() == nil; done, dir = dir, filepath.Dir(dir) {
			for entry := range c.Files.Walk(ctx, c.Env, dir) {
				seen := done != "" && strings.HasPrefix(entry.Path, done+string(filepath.Separator))
				if !entry.IsDir && entry.Path == entry.Target && !seen && !yield(entry.Path) {
					return
				}
			}
		}
	}
}

// search gathers the dependents of some edits.
type search struct {
	touched                           words
	edited, folders, families, titles map[string]bool
	// uses has the touched names in each dependent, and users counts the dependents for each name.
	uses  map[string]words
	users map[string]int
}

func newSearch(edited []string, touched words) *search {
	s := &search{
		touched: touched, uses: map[string]words{}, users: map[string]int{},
		edited: map[string]bool{}, folders: map[string]bool{}, families: map[string]bool{}, titles: map[string]bool{},
	}
	for _, path := range edited {
		folder := filepath.Dir(path)
		s.edited[path], s.folders[folder], s.families[familyOf(path)] = true, true, true
		s.titles[moduleOf(path)], s.titles[filepath.Base(folder)] = true, true
	}
	return s
}

func (s *search) read(path, text string) {
	tied := s.folders[filepath.Dir(path)]
	for title := range s.titles {
		tied = tied || strings.Contains(text, title)
	}
	if tied {
		s.add(path, text)
	}
}

func (s *search) add(path, text string) {
	used := words{}
	for word := range wordsIn(text) {
		if s.touched[word] && !used[word] {
			word = strings.Clone(word)
			used[word] = true
			s.users[word]++
		}
	}
	if len(used) > 0 {
		s.uses[path] = used
	}
}

// ranked returns the dependents, the likeliest first. A name that few files use says more than a common one.
func (s *search) ranked() []string {
	const whole = 1 << 20
	score := map[string]int{}
	for path, used := range s.uses {
		for word := range used {
			score[path] += whole / s.users[word]
		}
	}
	paths := slices.Sorted(maps.Keys(score))
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(score[b], score[a]) })
	return paths
}
