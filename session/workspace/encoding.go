package workspace

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/diff"
)

var errNotUTF8 = errors.New("the file is not UTF-8, so new text in it must be ASCII, " +
	"and the bytes that show as \uFFFD can only be kept as they are; " +
	"edit the text beside them, or convert the file first, as with iconv")

// CheckEncoding refuses an edit that would put UTF-8 into a file in another encoding, which cannot be known.
func (e Edit) CheckEncoding() error {
	if utf8.Valid(e.Before) {
		return nil
	}
	// Some bytes of any encoding happen to be UTF-8, and those may stay.
	allowed := countNonASCII(e.Before)
	for r, count := range countNonASCII(e.After) {
		if count > allowed[r] {
			return errNotUTF8
		}
	}
	return nil
}

func countNonASCII(content []byte) map[rune]int {
	counts := map[rune]int{}
	for len(content) > 0 {
		r, size := utf8.DecodeRune(content)
		if size > 1 {
			counts[r]++
		}
		content = content[size:]
	}
	return counts
}

// restoreInvalid puts the bytes of original that are not UTF-8 back into text, which shows them as U+FFFD.
// Many lines may look alike that way, so they are told apart by their places. A line in doubt keeps its U+FFFD.
func restoreInvalid(text, original string) string {
	if utf8.ValidString(original) {
		return text
	}
	// With one more ending, a last line compares like any other.
	text, original = text+"\n", original+"\n"
	originals := slices.Collect(strings.Lines(original))
	shown, byLook := blur(original), unambiguous(originals)
	// lines are those that stay, and added is the new text before each. The last entry is for the end.
	lines := append(slices.Clone(originals), "")
	added := make([]string, len(lines))
	start, done := 0, 0
	for _, change := range diff.Lines(shown, blur(text)) {
		start += strings.Count(shown[done:change.Start], "\n")
		end := start + strings.Count(shown[change.Start:change.End], "\n")
		clear(lines[start:end])
		if i := mistakable(originals, start, end); i >= 0 {
			lines[i] = blur(lines[i])
		}
		added[start] = change.New
		start, done = end, change.End
	}
	var out strings.Builder
	for i, line := range lines {
		for look := range strings.Lines(added[i]) {
			out.WriteString(cmp.Or(byLook[look], look))
		}
		out.WriteString(line)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// mistakable returns a line outside start to end that looks like one inside but has other bytes, or -1.
// The edit may have meant to remove either of them.
func mistakable(lines []string, start, end int) int {
	size := end - start
	for i := start - 1; size > 0 && i >= 0 && blur(lines[i]) == blur(lines[i+size]); i-- {
		if lines[i] != lines[i+size] {
			return i
		}
	}
	for i := end; size > 0 && i < len(lines) && blur(lines[i]) == blur(lines[i-size]); i++ {
		if lines[i] != lines[i-size] {
			return i
		}
	}
	return -1
}

// unambiguous returns the lines by their looks, with "" for a look that different lines have.
func unambiguous(lines []string) map[string]string {
	byLook := map[string]string{}
	for _, line := range lines {
		look := blur(line)
		if other, taken := byLook[look]; taken && other != line {
			line = ""
		}
		byLook[look] = line
	}
	return byLook
}

// blur shows each series of bytes that are not UTF-8 as one U+FFFD. Decoders differ in how many they make of it.
func blur(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\uFFFD", "\xff"), "\uFFFD")
}
