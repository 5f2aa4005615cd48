package transcript

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

type diffLine struct {
	// sign is '+', '-' or ' ', '@' between hunks, and '\\' for the mark that a last line has no line feed.
	sign   byte
	number int
	// place is the line's number in the new file, or for a removed one that of the line after it.
	place int
	text  string
	// from and to bound the bytes that differ from the line's counterpart, if it has one.
	from, to int
}

// parsePatch numbers a removed line as in the old file, and the others as in the new.
func parsePatch(patch []string) []diffLine {
	var lines []diffLine
	var before, after int
	for _, line := range patch {
		if line == "" {
			continue
		}
		parsed := diffLine{sign: line[0], number: after, place: max(after, 1), text: strings.TrimSuffix(line[1:], "\r")}
		switch parsed.sign {
		case '@':
			before, after = hunkStart(line, " -"), hunkStart(line, " +")
			if len(lines) == 0 {
				continue
			}
			parsed = diffLine{sign: '@', number: after}
		case '-':
			parsed.number = before
			before++
		case '+':
			after++
		case ' ':
			before++
			after++
		case '\\':
		default:
			continue
		}
		lines = append(lines, parsed)
	}
	return lines
}

func hunkStart(header, side string) (line int) {
	_, numbers, _ := strings.Cut(header, side)
	_, _ = fmt.Sscanf(numbers, "%d", &line) // Without a number, the lines count from 0.
	return line
}

// pairLines marks what changed within lines, where some were replaced by as many.
func pairLines(lines []diffLine) {
	for len(lines) > 0 {
		removed := runOf('-', lines)
		if runOf('+', lines[removed:]) == removed {
			for i := range removed {
				markChange(&lines[i], &lines[removed+i])
			}
		}
		lines = lines[max(removed, runOf(lines[0].sign, lines)):]
	}
}

func runOf(sign byte, lines []diffLine) (n int) {
	for n < len(lines) && lines[n].sign == sign {
		n++
	}
	return n
}

// markChange leaves lines unmarked that have little in common.
func markChange(before, after *diffLine) {
	a, b := before.text, after.text
	head, tail, shorter := 0, 0, min(len(a), len(b))
	// Both stop at the first character beyond ASCII, so that none is split.
	for head < shorter && a[head] == b[head] && a[head] < utf8.RuneSelf {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] && a[len(a)-1-tail] < utf8.RuneSelf {
		tail++
	}
	if 2*(head+tail) >= max(len(a), len(b)) {
		before.from, before.to, after.from, after.to = head, len(a)-tail, head, len(b)-tail
	}
}
