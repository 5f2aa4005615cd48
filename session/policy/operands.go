package policy

import (
	"path/filepath"
	"slices"
	"strings"
)

// maxOperands bounds the work for a line whose patterns match a great deal.
const maxOperands = 10_000

// Operands returns the absolute paths that the words of a command line may mean, as far as they are written out.
func Operands(line, dir, home string) (paths []string) {
	s := scanner{home: home, dirs: []string{dir}}
	s.script(line)
	for _, c := range s.commands {
		words := slices.Clone(c.args[min(1, len(c.args)):])
		for _, assignment := range c.assignments {
			_, value, _ := strings.Cut(assignment, "=")
			words = append(words, value)
		}
		for _, word := range words {
			for _, dir := range union(s.dirs, []string{dir}) {
				if path := under(dir, word); known(path) && len(paths) < maxOperands {
					matches, _ := filepath.Glob(path) // A word that is no pattern may still be a name.
					paths = append(append(paths, filepath.Clean(path)), matches...)
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
