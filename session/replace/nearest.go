package replace

import (
	"slices"
	"strings"
)

const (
	// maxCompared is how many of the old text's lines Nearest goes by.
	maxCompared = 40
	// maxNearest is how many lines it returns at most, and margin how many of those are on each side of the likeness.
	maxNearest = 30
	margin     = 2
)

// Nearest returns the lines from start up to end that are most like the text of a miss. If none is like it,
// those are all of a short file, and none of a long one.
func (t *Text) Nearest(miss Miss) (start, end int) {
	wanted := t.language.keys(strings.Split(strings.Trim(miss.Old, "\n"), "\n"))
	start, found := t.likeliestStart(wanted[:min(len(wanted), maxCompared)], miss.From)
	switch {
	case !found && len(t.Lines) <= maxNearest:
		return 0, len(t.Lines)
	case !found:
		return 0, 0
	}
	end = min(start+len(wanted)+margin, len(t.Lines))
	// Of a long text, the part from its first difference helps most.
	for i := 0; end-start > maxNearest-margin && start >= 0 && t.keys()[start] == wanted[i]; i++ {
		start++
	}
	start = max(start-margin, 0)
	return start, min(end, start+maxNearest)
}

// likeliestStart lets each line of the file vote for where the wanted lines start, by the trigrams that it shares
// with each. Of equals it prefers the first from a line on. The start may lie before the file's.
func (t *Text) likeliestStart(wanted []string, from int) (start int, found bool) {
	holders, sizes, total := map[string][]int{}, make([]int, len(wanted)), 0
	for j, key := range wanted {
		for _, gram := range trigrams(key) {
			holders[gram] = append(holders[gram], j)
			sizes[j]++
			total++
		}
	}
	votes, shared := make([]float64, len(t.Lines)+len(wanted)), make([]int, len(wanted))
	for i, key := range t.keys() {
		clear(shared)
		grams := trigrams(key)
		for _, gram := range grams {
			for _, j := range holders[gram] {
				shared[j]++
			}
		}
		for j, count := range shared {
			// The old text may be a small part of a long line.
			size := sizes[j] + min(len(grams), 3*sizes[j])
			votes[i-j+len(wanted)] += 2 * float64(count*count) / float64(max(size, 1))
		}
	}
	most := slices.Max(votes)
	start = slices.Index(votes, most) - len(wanted)
	if i := slices.Index(votes[min(from, len(t.Lines))+len(wanted):], most); i >= 0 {
		start = from + i
	}
	return start, most > float64(total)/8
}

// trigrams returns the distinct runs of three bytes in a key.
func trigrams(key string) (all []string) {
	for i := 0; i+3 <= len(key); i++ {
		all = append(all, key[i:i+3])
	}
	slices.Sort(all)
	return slices.Compact(all)
}
