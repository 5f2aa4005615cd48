package diff

import (
	"iter"
	"slices"
	"sort"
)

const (
	// anchorWidth is enough elements in a row to be unique, even where no single one is.
	anchorWidth = 12
	// maxWindows is about how many windows are looked at. In a longer input they are a sample.
	maxWindows = 1 << 17
	// maxRepeats is how often a window may occur and still be an anchor.
	maxRepeats = 4
)

// anchors returns places where the sides very likely belong together: the longest series, in order on both sides,
// of rare windows that occur as often in one as in the other.
func anchors[E element](a, b []E) []run {
	sample := uint64(max(len(a), len(b))/maxWindows + 1)
	inA := map[uint64]int{}
	for _, hash := range windows(a, sample) {
		inA[hash]++
	}
	inB := map[uint64][]int{}
	for place, hash := range windows(b, sample) {
		if count := inA[hash]; count > 0 && count <= maxRepeats && len(inB[hash]) <= count {
			inB[hash] = append(inB[hash], place)
		}
	}
	var pairs []run
	for place, hash := range windows(a, sample) {
		if places := inB[hash]; len(places) == inA[hash] {
			pairs = append(pairs, run{a: place, b: places[0]})
			inA[hash]--
			inB[hash] = places[1:]
		}
	}
	return longestRising(pairs)
}

// windows yields the start and the hash of one in so many windows. The hash picks them, so both sides pick the same.
func windows[E element](side []E, sample uint64) iter.Seq2[int, uint64] {
	const base = 0x9E3779B97F4A7C15
	leaving := uint64(1)
	for range anchorWidth {
		leaving *= base
	}
	return func(yield func(int, uint64) bool) {
		hash := uint64(0)
		for i, e := range side {
			hash = (hash + uint64(e)) * base
			start := i + 1 - anchorWidth
			if start < 0 {
				continue
			}
			if (hash>>32)%sample == 0 && !yield(start, hash) {
				return
			}
			hash -= uint64(side[start]) * leaving
		}
	}
}

// longestRising returns the longest series of places that rises in b, as all do in a.
func longestRising(places []run) []run {
	// ends[n] is the place at which the best series of n+1 ends.
	var ends []int
	previous := make([]int, len(places))
	for i, place := range places {
		n := sort.Search(len(ends), func(n int) bool { return places[ends[n]].b > place.b })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	series := make([]run, len(ends))
	for n := range slices.Backward(series) {
		series[n] = places[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return series
}
