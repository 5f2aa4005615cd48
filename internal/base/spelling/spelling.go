// Package spelling finds what a misspelt word was meant to be.
package spelling

import (
	"fmt"
	"strings"
)

// Hint returns the next step for a word that is none of the known ones: the
// nearest of them, or else the whole list.
func Hint(word string, known []string) string {
	if nearest := Nearest(word, known); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(known, ", ")
}

// Nearest returns the known word of which this one is likely a misspelling, or "".
func Nearest(word string, known []string) string {
	word = strings.ToLower(word)
	nearest, least := "", max(1, len(word)/3)+1
	for _, candidate := range known {
		d := Distance(word, candidate)
		if d < least || d == least && nearest != "" && len(candidate) == len(word) {
			nearest, least = candidate, d
		}
	}
	return nearest
}

// Distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a into b.
func Distance(a, b string) int {
	var before, above []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = above[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = 1 + min(above[j], row[j-1], before[j-2])
			default:
				row[j] = 1 + min(above[j], row[j-1], above[j-1])
			}
		}
		before, above = above, row
	}
	return above[len(b)]
}
