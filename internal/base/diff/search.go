package diff

import "slices"

const (
	// maxDepth is how many edits one search looks ahead. Its memory grows with the square of that.
	maxDepth = 2048
	minDepth = 8
	// maxSteps bounds the depth times the input's length, which is what the worst input costs.
	maxSteps = 1 << 27
)

// element is a line's number, or a byte of a long line.
type element interface{ int32 | byte }

// run is a stretch that both sides have, with where it starts in each.
type run struct{ a, b, length int }

// gap is a stretch that differs: from a0 up to a1 on one side, and from b0 up to b1 on the other.
type gap struct{ a0, a1, b0, b1 int }

// path is the runs that a diff keeps, in order.
type path struct {
	runs []run
	kept int
}

func (p *path) add(r run) {
	p.kept += r.length
	if n := len(p.runs); n > 0 {
		if last := &p.runs[n-1]; last.a+last.length == r.a && last.b+last.length == r.b {
			last.length += r.length
			return
		}
	}
	if r.length > 0 {
		p.runs = append(p.runs, r)
	}
}

// gaps returns what lies between the runs, in sides of these lengths.
func (p *path) gaps(lengthA, lengthB int) []gap {
	gaps := make([]gap, 0, len(p.runs)+1)
	a, b := 0, 0
	for _, r := range append(p.runs, run{a: lengthA, b: lengthB}) {
		if r.a > a || r.b > b {
			gaps = append(gaps, gap{a, r.a, b, r.b})
		}
		a, b = r.a+r.length, r.b+r.length
	}
	return gaps
}

// match finds what two sides have in common.
func match[E element](a, b []E, depth int) path {
	s := search[E]{a: a, b: b, depth: min(depth, max(minDepth, maxSteps/(len(a)+len(b)+1)))}
	var direct path
	if s.cross(gap{0, len(a), 0, len(b)}, &direct) {
		return direct
	}
	// A search loses its way in a block that is longer than its depth. Anchors lead past such blocks.
	stops := anchors(a, b)
	if len(stops) == 0 {
		return direct
	}
	var anchored path
	from := run{}
	for _, to := range append(stops, run{a: len(a), b: len(b)}) {
		s.cross(gap{from.a, to.a, from.b, to.b}, &anchored)
		from = to
	}
	if anchored.kept > direct.kept {
		return anchored
	}
	return direct
}

// search is Myers's greedy algorithm, from "An O(ND) Difference Algorithm and Its Variations".
type search[E element] struct {
	a, b  []E
	depth int
	// reach has a row for each number of edits. Entry i of row d tells how far into a the best path gets that
	// makes i deletions and d-i insertions, or is negative if there is none.
	reach []int32
	// backwards is scratch space for follow.
	backwards []run
}

// cross adds a path through a gap, and reports whether it is sure to be the best. At the limit of its depth it
// settles for the path that got furthest, and searches on from there.
func (s *search[E]) cross(g gap, found *path) (best bool) {
	for round := 0; g.a0 < g.a1 && g.b0 < g.b1; round++ {
		edits, deletions, arrived := s.explore(s.a[g.a0:g.a1], s.b[g.b0:g.b1])
		g.a0, g.b0 = s.follow(g, edits, deletions, found)
		if arrived {
			return round == 0
		}
	}
	return len(s.a) == 0 || len(s.b) == 0
}

// explore fills reach, and returns the entry that arrives at the end or else gets furthest.
func (s *search[E]) explore(a, b []E) (edits, deletions int, arrived bool) {
	s.reach = s.reach[:0]
	for d := 0; d <= s.depth; d++ {
		s.reach = slices.Grow(s.reach, d+1)[:len(s.reach)+d+1]
		above, row := s.row(d-1), s.row(d)
		for i := range row {
			x, _ := step(above, i)
			y := x + d - 2*i
			if x < 0 || x > len(a) || y > len(b) {
				row[i] = unreached
				continue
			}
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			row[i] = int32(x)
			if x == len(a) && y == len(b) {
				return d, i, true
			}
		}
	}
	return s.depth, s.furthest(len(a) - len(b)), false
}

// unreached stays negative when a deletion is added to it.
const unreached = -2

func (s *search[E]) row(d int) []int32 { return s.reach[d*(d+1)/2:][:d+1] }

// step returns where entry i starts, and the entry of the row above that leads there.
func step(above []int32, i int) (x, from int) {
	switch {
	case len(above) == 0:
		return 0, 0
	case i == 0 || i < len(above) && above[i] > above[i-1]:
		return int(above[i]), i
	}
	return int(above[i-1]) + 1, i - 1
}

// furthest returns the best entry of the last row. Of equals, it takes the one that
// leaves the sides most alike in length.
func (s *search[E]) furthest(surplus int) (best int) {
	bestProgress, bestSkew := -1, 0
	for i, x := range s.row(s.depth) {
		progress := 2*int(x) + s.depth - 2*i
		skew := surplus + s.depth - 2*i
		skew = max(skew, -skew)
		if x >= 0 && (progress > bestProgress || progress == bestProgress && skew < bestSkew) {
			best, bestProgress, bestSkew = i, progress, skew
		}
	}
	return best
}

// follow adds the runs on the way to an entry, and returns where that way ends.
func (s *search[E]) follow(g gap, edits, deletions int, found *path) (a, b int) {
	s.backwards = s.backwards[:0]
	for d, i := edits, deletions; d >= 0; d-- {
		x, from := step(s.row(d-1), i)
		s.backwards = append(s.backwards, run{g.a0 + x, g.b0 + x + d - 2*i, int(s.row(d)[i]) - x})
		i = from
	}
	for _, r := range slices.Backward(s.backwards) {
		found.add(r)
	}
	last := s.backwards[0]
	return last.a + last.length, last.b + last.length
}
