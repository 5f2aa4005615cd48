// Package diff compares texts by lines, and writes the result as a unified diff.
//
// A diff is the shortest there is, unless thousands of lines differ that also occur elsewhere in the other text.
// Then the search is cut down to bound the time, and the diff may be a little longer. It never depends on a clock:
// hunks are named by their numbers, so the same texts must always give the same ones.
package diff

import "strings"

// Change replaces the bytes from Start up to End with New.
type Change struct {
	Start, End int
	New        string
}

// Lines returns, in order, the changes of whole lines that turn before into after.
func Lines(before, after string) []Change {
	// Most edits are small, so the lines around them are never looked at one by one.
	head := strings.LastIndexByte(before[:CommonPrefix(before, after)], '\n') + 1
	before, after = before[head:], after[head:]
	tail := sharedLastLines(before, after)
	before, after = before[:len(before)-tail], after[:len(after)-tail]

	numbers := map[string]int32{}
	a, startsA := number(before, numbers)
	b, startsB := number(after, numbers)
	var changes []Change
	for _, g := range tidy(a, b, compareShared(a, b, len(numbers))) {
		changes = append(changes, Change{
			Start: head + int(startsA[g.a0]),
			End:   head + int(startsA[g.a1]),
			New:   after[startsB[g.b0]:startsB[g.b1]],
		})
	}
	return changes
}

// Apply makes changes in a text. They must be in order, and must not overlap.
func Apply(text string, changes []Change) string {
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, change := range changes {
		out.WriteString(text[done:change.Start])
		out.WriteString(change.New)
		done = change.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// CommonPrefix returns how many bytes two texts start with alike.
func CommonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// CommonSuffix returns how many bytes two texts end with alike.
func CommonSuffix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// sharedLastLines returns the size of the whole lines that two texts end with alike.
func sharedLastLines(a, b string) int {
	size := CommonSuffix(a, b)
	startsLine := func(text string) bool { return size == len(text) || text[len(text)-size-1] == '\n' }
	if startsLine(a) && startsLine(b) {
		return size
	}
	_, lines, _ := strings.Cut(a[len(a)-size:], "\n")
	return len(lines)
}

// number gives equal lines the same number. It also returns where each line starts, and then the text's end.
func number(text string, numbers map[string]int32) (lines, starts []int32) {
	count := strings.Count(text, "\n") + 1
	lines, starts = make([]int32, 0, count), make([]int32, 1, count+1)
	for line := range strings.Lines(text) {
		n, known := numbers[line]
		if !known {
			n = int32(len(numbers))
			numbers[line] = n
		}
		starts = append(starts, starts[len(lines)]+int32(len(line)))
		lines = append(lines, n)
	}
	return lines, starts
}

// compareShared leaves the lines that only one side has out of the search. They cannot match, and most changed
// lines are such.
func compareShared(a, b []int32, distinct int) []gap {
	sharedA, placesA := alsoIn(a, b, distinct)
	sharedB, placesB := alsoIn(b, a, distinct)
	var found path
	for _, r := range match(sharedA, sharedB, maxDepth).runs {
		for i := range r.length {
			found.add(run{int(placesA[r.a+i]), int(placesB[r.b+i]), 1})
		}
	}
	return found.gaps(len(a), len(b))
}

// alsoIn returns the lines that occur in other too, with their places.
func alsoIn(lines, other []int32, distinct int) (shared, places []int32) {
	occurs := make([]bool, distinct)
	for _, line := range other {
		occurs[line] = true
	}
	shared, places = make([]int32, 0, len(lines)), make([]int32, 0, len(lines))
	for i, line := range lines {
		if occurs[line] {
			shared = append(shared, line)
			places = append(places, int32(i))
		}
	}
	return shared, places
}
