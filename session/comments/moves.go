package comments

import (
	"os"
	"path"
	"slices"
	"sync"
)

// maxSearched is how many of the session's new files are read in search of a moved one.
const maxSearched = 200

// followMoves takes each comment whose file is gone to the file that has its lines now. That is one which
// the session has made, or one that the comment was on before.
func (b Book) followMoves(all []comment) {
	created := sync.OnceValue(func() []string {
		paths, _ := b.Source.Journal.Created() // Without them, the comments are only outdated.
		return paths
	})
	read := map[string]sums{}
	for i := range all {
		c := &all[i]
		if c.Removed || !b.isGone(c.Path) {
			continue
		}
		to, highest := "", 0
		for _, name := range candidates(*c, created()) {
			if _, known := read[name]; !known {
				text, _ := b.read(name)
				read[name] = sumsOf(text.lines)
			}
			if fit := c.Anchor.fitElsewhere(read[name], c.Line-1); fit > highest {
				to, highest = name, fit
			}
		}
		if to != "" {
			if !slices.Contains(c.Moved, c.Path) {
				c.Moved = append(slices.Clip(c.Moved), c.Path)
			}
			c.Path, c.Seen = to, 0
		}
	}
}

func (b Book) isGone(name string) bool {
	files := b.Source.Journal.Files
	if _, err := os.Stat(files.Resolve(name)); err == nil { // That spares most files a second reading.
		return false
	}
	_, exists := b.read(name) // An editor may have it.
	return !exists
}

// candidates returns where a comment's file may have gone, the likeliest first.
func candidates(c comment, created []string) []string {
	namesakes := slices.DeleteFunc(slices.Clone(created), func(other string) bool {
		return path.Base(other) != path.Base(c.Path)
	})
	all := slices.Concat(c.Moved, namesakes, created)
	return all[:min(len(all), maxSearched)]
}
