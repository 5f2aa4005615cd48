package replace

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// reading is one way to take a model's indentation: as the file's, shifted or in another unit.
type reading struct {
	convert func(indent string) (string, bool)
	// slips counts the mistakes that it supposes.
	slips int
}

// reindent returns the file's indentation for each fresh line.
func (t *Text) reindent(q quotation, origins []origin) ([]string, error) {
	if best := t.likeliest(q); len(best) > 0 {
		disagrees := func(other []string) bool { return !slices.Equal(other, best[0]) }
		if t.language.braces || !slices.ContainsFunc(best, disagrees) {
			return best[0], nil
		}
	}
	if !t.language.braces {
		return nil, errIndentation
	}
	// The model's indentation follows no rule, so each line goes by the nearest that it indented alike.
	indents := make([]string, len(q.fresh))
	for i, line := range q.fresh {
		if q.isIndented(q.fresh, i) {
			alike := q.nearestAlike(indentOf(line), origins[i].line)
			if alike < 0 {
				return nil, errIndentation
			}
			indents[i] = indentOf(q.actual[alike])
		}
	}
	return indents, nil
}

// isIndented reports whether one of the lines shows its indentation.
func (q quotation) isIndented(lines []string, i int) bool {
	return !isBlank(lines[i]) && (i > 0 || q.head == "")
}

func (q quotation) nearestAlike(indent string, to int) int {
	for distance := range q.old {
		for _, i := range []int{to - distance, to + distance} {
			if 0 <= i && i < len(q.old) && q.isIndented(q.old, i) && indentOf(q.old[i]) == indent {
				return i
			}
		}
	}
	return -1
}

// dedented reports whether old text that starts at the margin lacks that indentation on all its lines.
func (t *Text) dedented(q quotation) bool {
	return likeness(q.actual[1:], q.old[1:]) == OtherIndentation && len(t.likeliest(q)) > 0
}

// likeliest returns the indentation of the fresh lines by each of the readings that fit with the fewest slips.
func (t *Text) likeliest(q quotation) [][]string {
	known := map[string]string{}
	for i := range q.old {
		if !q.isIndented(q.old, i) {
			continue
		}
		given, actual := indentOf(q.old[i]), indentOf(q.actual[i])
		if other, found := known[given]; found && other != actual {
			return nil
		}
		known[given] = actual
	}
	unit := t.unit()
	all, outdents := readings(known, q.fresh, unit)
	bySlips := map[int][][]string{}
	for _, r := range all {
		indents, offGrid, fits := r.apply(q, known, unit)
		if offGrid {
			r.slips += 2
		}
		if fits {
			bySlips[r.slips] = append(bySlips[r.slips], indents)
		}
	}
	if len(bySlips) == 0 {
		return nil
	}
	fewest := slices.Min(slices.Collect(maps.Keys(bySlips)))
	if outdents { // The readings then put a line in different blocks, so a narrow lead is not enough.
		return append(bySlips[fewest], bySlips[fewest+1]...)
	}
	return bySlips[fewest]
}

// apply also tells whether it gives a line an indentation that is no whole number of the file's units.
func (r reading) apply(q quotation, known map[string]string, unit string) (indents []string, offGrid, fits bool) {
	for given, actual := range known {
		if indent, ok := r.convert(given); !ok || indent != actual {
			return nil, false, false
		}
	}
	indents = make([]string, len(q.fresh))
	for i, line := range q.fresh {
		indents[i] = indentOf(line)
		if !q.isIndented(q.fresh, i) {
			continue
		}
		indent, ok := r.convert(indents[i])
		if !ok {
			return nil, false, false
		}
		_, isKnown := known[indents[i]]
		_, rest := levels(indent, unit)
		offGrid = offGrid || !isKnown && rest != ""
		indents[i] = indent
	}
	return indents, offGrid, true
}

// readings returns those that fit the shallowest of the known indentations. It also tells whether a fresh line goes
// out to one that is not known.
func readings(known map[string]string, fresh []string, unit string) (all []reading, outdents bool) {
	seen := slices.SortedFunc(maps.Keys(known), byWidth)
	if !slices.ContainsFunc(seen, func(given string) bool { return known[given] != given }) {
		return []reading{{convert: shifted("", "")}}, false
	}
	given, actual := seen[0], known[seen[0]]
	used := slices.Clone(seen)
	for _, line := range fresh {
		if indent := indentOf(line); !isBlank(line) && !slices.Contains(used, indent) {
			used = append(used, indent)
			outdents = outdents || len(indent) < len(seen[len(seen)-1])
		}
	}
	step := smallestStep(used)
	for _, from := range usualUnits {
		had, _ := levels(given, from)
		has, _ := levels(actual, unit)
		r := reading{convert: rescaled(from, unit, has-had), slips: 1}
		if has != had {
			r.slips++
		}
		switch _, rest := levels(step, from); {
		case step == "" || step == from:
		case rest == "" && outdents: // A line may close two blocks at once, but opens only one.
			r.slips++
		default:
			r.slips += 2
		}
		all = append(all, r)
	}
	shift := reading{convert: shifted(given, actual), slips: 1}
	if step != "" && step != unit && !outdents {
		shift.slips++
	}
	return append(all, shift), outdents
}

var usualUnits = []string{"\t", "    ", "  ", "   "}

func byWidth(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// smallestStep returns the least of the usual units by which two indentations differ, or "".
func smallestStep(indents []string) (smallest string) {
	slices.SortFunc(indents, byWidth)
	for i := 1; i < len(indents); i++ {
		step, found := strings.CutPrefix(indents[i], indents[i-1])
		if found && slices.Contains(usualUnits, step) && (smallest == "" || len(step) < len(smallest)) {
			smallest = step
		}
	}
	return smallest
}

// shifted adds or drops at the margin what it takes to get from given to actual.
func shifted(given, actual string) func(string) (string, bool) {
	if added, found := strings.CutSuffix(actual, given); found {
		return func(indent string) (string, bool) { return added + indent, true }
	}
	return func(indent string) (string, bool) {
		return strings.CutPrefix(indent, strings.TrimSuffix(given, actual))
	}
}

// rescaled changes the unit, and adds some levels. Spaces that are left over align something, and stay,
// unless they would make a level in the new unit.
func rescaled(from, to string, deeper int) func(string) (string, bool) {
	return func(indent string) (string, bool) {
		count, rest := levels(indent, from)
		fits := count+deeper >= 0 && !strings.Contains(rest, "\t") && !strings.HasPrefix(rest, to)
		return strings.Repeat(to, max(count+deeper, 0)) + rest, fits
	}
}

func levels(indent, unit string) (count int, rest string) {
	for rest = indent; strings.HasPrefix(rest, unit); rest = rest[len(unit):] {
		count++
	}
	return count, rest
}

// unit returns what the file most often adds to the indentation from one line to the next.
func (t *Text) unit() string {
	counts, previous := map[string]int{}, ""
	for _, line := range t.Lines {
		if isBlank(line) {
			continue
		}
		indent := indentOf(line)
		if step, found := strings.CutPrefix(indent, previous); found {
			counts[step]++
		}
		previous = indent
	}
	return slices.MaxFunc(usualUnits, func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
}
