package diff

import "slices"

// tidy picks, among diffs of one length, the one that a person means. Amid repeated lines a search may show a changed
// line as an insertion here and a deletion far off, and neither could be taken back alone.
func tidy(a, b []int32, gaps []gap) []gap { return join(a, b, alignInPlace(a, b, gaps)) }

// alignInPlace compares line by line each stretch that has the same length on both sides,
// unless that makes the diff longer.
func alignInPlace(a, b []int32, gaps []gap) []gap {
	// closers[i] is the first gap after which the sides are as far apart as they were before gap i, or -1.
	closers := make([]int32, len(gaps))
	byShift := map[int]int32{}
	for i, g := range slices.Backward(gaps) {
		byShift[g.a1-g.b1] = int32(i + 1)
		closers[i] = byShift[g.a0-g.b0] - 1
	}
	// Stretches nest, so trying them all could take quadratic time.
	allowance := 8 * len(a)
	aligned := make([]gap, 0, len(gaps))
	for i := 0; i < len(gaps); i++ {
		last := int(closers[i])
		if last > i && allowance > 0 {
			stretch := gap{gaps[i].a0, gaps[last].a1, gaps[i].b0, gaps[last].b1}
			allowance -= stretch.a1 - stretch.a0
			if differing(a, b, stretch) <= removed(gaps[i:last+1]) {
				aligned = appendInPlace(aligned, a, b, stretch)
				i = last
				continue
			}
		}
		aligned = append(aligned, gaps[i])
	}
	return aligned
}

func removed(gaps []gap) (lines int) {
	for _, g := range gaps {
		lines += g.a1 - g.a0
	}
	return lines
}

func differing(a, b []int32, stretch gap) (lines int) {
	for i := range stretch.a1 - stretch.a0 {
		if a[stretch.a0+i] != b[stretch.b0+i] {
			lines++
		}
	}
	return lines
}

func appendInPlace(gaps []gap, a, b []int32, stretch gap) []gap {
	for x, y := stretch.a0, stretch.b0; x < stretch.a1; x, y = x+1, y+1 {
		last := len(gaps) - 1
		switch {
		case a[x] == b[y]:
		case last >= 0 && gaps[last].a1 == x:
			gaps[last].a1, gaps[last].b1 = x+1, y+1
		default:
			gaps = append(gaps, gap{x, x + 1, y, y + 1})
		}
	}
	return gaps
}

// join makes one gap of two, if the lines between them match just as well before or after both.
func join(a, b []int32, gaps []gap) []gap {
	joined := gaps[:0]
	for _, g := range gaps {
		if len(joined) == 0 {
			joined = append(joined, g)
			continue
		}
		last := &joined[len(joined)-1]
		between := g.a0 - last.a1
		switch {
		case slices.Equal(a[g.a1-between:g.a1], b[g.b1-between:g.b1]):
			last.a1, last.b1 = g.a1-between, g.b1-between
		case slices.Equal(a[last.a0:last.a0+between], b[last.b0:last.b0+between]):
			*last = gap{last.a0 + between, g.a1, last.b0 + between, g.b1}
		default:
			joined = append(joined, g)
		}
	}
	return joined
}
