package comments

import (
	"hash/crc32"
	"slices"
	"strings"
)

// reach is how many lines on each side tell a comment's lines from others that read the same.
const reach = 12

// sums are the checksums of lines, one each.
type sums []uint32

func sumsOf(lines []string) sums {
	all := make(sums, len(lines))
	for i, line := range lines {
		all[i] = crc32.ChecksumIEEE([]byte(line))
	}
	return all
}

// linesOf splits a text that has LF endings.
func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// anchor finds a comment's lines again. It needs no earlier text, so it also works for what
// changed while the server was not running, and it stores nothing that a secret file says.
type anchor struct {
	Lines sums `json:"lines"`
	// Above and Below are the lines around them when they were last seen, the nearest first.
	Above sums `json:"above"`
	Below sums `json:"below"`
	// Rival is how well the best other place with the same lines fitted then, or -1 if there was none.
	// A place must fit better, so that one closing brace does not inherit the comment of another.
	Rival int `json:"rival"`
}

// anchorAt returns the anchor of the lines from start up to end, which count from 0.
func anchorAt(file sums, start, end int) anchor {
	a := anchor{Lines: slices.Clone(file[start:end]), Rival: -1}
	a.Above, a.Below = around(file, start, end)
	for at := range file {
		if at != start && a.standsAt(file, at) {
			a.Rival = max(a.Rival, a.fit(file, at, at+len(a.Lines)))
		}
	}
	return a
}

// around returns the lines on each side, the nearest first. The file's edge counts as a line.
func around(file sums, start, end int) (above, below sums) {
	const edge = 1
	above = slices.Clone(file[max(0, start-reach):start])
	slices.Reverse(above)
	below = slices.Clone(file[end:min(len(file), end+reach)])
	if len(above) < reach {
		above = append(above, edge)
	}
	if len(below) < reach {
		below = append(below, edge)
	}
	return above, below
}

func (a anchor) standsAt(file sums, at int) bool {
	return at+len(a.Lines) <= len(file) && slices.Equal(file[at:at+len(a.Lines)], a.Lines)
}

// fit tells how much the lines around a place are like the anchor's.
func (a anchor) fit(file sums, start, end int) int {
	above, below := around(file, start, end)
	return likeness(a.Above, above) + likeness(a.Below, below)
}

// likeness counts the lines that are still there. Near ones count more, and most if they have not moved.
func likeness(was, is sums) (score int) {
	const blank = 0
	for i, line := range was {
		switch weight := reach - i; {
		case i < len(is) && is[i] == line && line == blank:
			score++
		case i < len(is) && is[i] == line:
			score += 2 * weight
		case line != blank && slices.Contains(is, line):
			score += weight
		}
	}
	return score
}

// find returns where the lines are now. Of places that fit alike, it takes the one nearest to where they were.
func (a anchor) find(file sums, was int) (start int, found bool) {
	start, score := best(len(file), was, func(at int) int {
		if !a.standsAt(file, at) {
			return -1
		}
		return a.fit(file, at, at+len(a.Lines))
	})
	return start, score > a.Rival || score == a.perfect()
}

// perfect is the fit of a place around which nothing has changed.
func (a anchor) perfect() int { return likeness(a.Above, a.Above) + likeness(a.Below, a.Below) }

// fitElsewhere is the fit of the lines in another file, or 0 unless much of what was around them is there too.
func (a anchor) fitElsewhere(file sums, was int) int {
	start, found := a.find(file, was)
	if !found {
		return 0
	}
	if fit := a.fit(file, start, start+len(a.Lines)); 2*fit >= a.perfect() {
		return fit
	}
	return 0
}

// gap returns the place between the lines that were around the anchor's, whatever is there now.
func (a anchor) gap(file sums, was int) int {
	start, _ := best(len(file), was, func(at int) int {
		if !a.borders(file, at-1) && !a.borders(file, at) { // That spares a long file most of the work.
			return 0
		}
		above, below := around(file, at, at)
		// With the lines above as they were, the place is the start of whatever has come in between.
		return 2*likeness(a.Above, above) + likeness(a.Below, below)
	})
	return start
}

// restored returns where removed lines start if they are back in their gap, and else the gap.
func (a anchor) restored(file sums, gap int) (start int, back bool) {
	for _, at := range []int{gap, gap - len(a.Lines)} {
		if at >= 0 && a.standsAt(file, at) && a.fit(file, at, at+len(a.Lines)) > a.fit(file, gap, gap) {
			return at, true
		}
	}
	return gap, false
}

// borders reports whether a line is one of those around the anchor's, or lies past the file's edge.
func (a anchor) borders(file sums, at int) bool {
	return at < 0 || at >= len(file) || slices.Contains(a.Above, file[at]) || slices.Contains(a.Below, file[at])
}

// best returns the place from 0 to last that has the highest score, and among equals lies nearest to was.
func best(last, was int, score func(at int) int) (place, highest int) {
	highest = -1
	for at := range last + 1 {
		s := score(at)
		if s > highest || s == highest && max(at-was, was-at) < max(place-was, was-place) {
			place, highest = at, s
		}
	}
	return place, highest
}
