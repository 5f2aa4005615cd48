package policy

import (
	"os"
	"path"
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

// glob returns what a pattern matches from a folder, as bash would name it.
// If that takes too much reading, it returns rule.Unknown.
func glob(dir, pattern string) []string {
	found := []string{""}
	read := 0
	for part := range strings.SplitAfterSeq(pattern, "/") {
		part, slash := strings.CutSuffix(part, "/")
		name := unescape(part, false)
		var longer []string
		for _, start := range found {
			names := []string{name}
			if (field{name, part}).isGlob() {
				entries, _ := os.ReadDir(under(dir, start)) // The shell finds nothing there either.
				read += 1 + len(entries)
				if read > 5*maxOperands {
					return []string{rule.Unknown}
				}
				names = matching(part, entries)
			}
			for _, name := range names {
				if slash {
					name += "/"
				}
				longer = append(longer, start+name)
			}
		}
		found = longer
	}
	return slices.DeleteFunc(found, func(name string) bool { return !exists(under(dir, name)) })
}

func matching(pattern string, entries []os.DirEntry) (names []string) {
	// What brackets match depends on the locale, so from there on anything may.
	if start, _, bracket := strings.Cut(pattern, "["); bracket {
		pattern = strings.TrimRight(start, `\`) + "*"
	}
	dotted := strings.HasPrefix(strings.TrimPrefix(pattern, `\`), ".")
	candidates := []string{".."} // Before version 5.2, bash lets .* match it.
	for _, entry := range entries {
		candidates = append(candidates, entry.Name())
	}
	for _, name := range candidates {
		if matches, _ := path.Match(fold(pattern), fold(name)); matches && (dotted || name[0] != '.') {
			names = append(names, name)
		}
	}
	return names
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
