package inline

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentls/internal/base/lazy"
	"agentls/internal/base/safetext"
	"agentls/session/secret"
)

const (
	opening, closing = "([{", ")]}"
	quotes           = "\"'`"
	// maxBytes is far more than the tokens that a model is allowed can hold.
	maxBytes = 8 << 10
)

// stopToken matches the special tokens of code models, which a server that does not know them passes on as text.
var stopToken = lazy.Regexp(`<[|｜][\w▁]+[|｜]>|<(?:fim_(?:prefix|suffix|middle|pad)|file_sep|EOT|PRE|SUF|MID)>|` +
	`\[(?:PREFIX|SUFFIX|MIDDLE)\]`)

// fit returns the part of a model's reply that can go into the gap.
func (g Gap) fit(reply Reply) string {
	text := strings.ReplaceAll(reply.Text[:min(len(reply.Text), maxBytes)], "\r\n", "\n")
	broken := reply.Truncated || len(reply.Text) > maxBytes
	if at := stopToken().FindStringIndex(text); at != nil {
		text, broken = text[:at[0]], false
	}
	lines := strings.Split(text, "\n")
	if broken && len(lines) > 1 {
		lines = lines[:len(lines)-1]
	}
	if i := slices.IndexFunc(lines, unfit); i >= 0 {
		lines = lines[:i]
	}
	rest, below, _ := strings.Cut(g.After, "\n")
	if g.OneLine && len(lines) > 0 {
		text = withoutRest(lines[0], strings.TrimRightFunc(rest, unicode.IsSpace))
	} else {
		text = strings.TrimRightFunc(strings.Join(withoutRepeat(lines, below), "\n"), unicode.IsSpace)
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

// unfit reports whether a line has a mask, a torn character, or one that a terminal would obey.
func unfit(line string) bool {
	return secret.MayHoldMask(line) || safetext.Text(line) != line || strings.ContainsRune(line, utf8.RuneError)
}

// withoutRest cuts a line where it starts to repeat the rest of the cursor's line.
func withoutRest(line, rest string) string {
	for i, r := range line {
		head, tail := line[:i], line[i:]
		repeats := strings.HasPrefix(tail, rest) ||
			strings.ContainsRune(closing+quotes+",;", r) && strings.HasPrefix(rest, tail)
		if repeats && !leavesOpen(head) && !leavesQuoted(head) {
			return head
		}
	}
	return line
}

// withoutRepeat cuts lines where they start to repeat those below the cursor's.
func withoutRepeat(lines []string, below string) []string {
	next := filled(strings.Split(below, "\n"))
	for i := 0; i < len(lines) && len(next) > 0; i++ {
		tail := filled(lines[i:])
		if len(tail) == 0 {
			break
		}
		// The first line lacks the indentation that is before the cursor.
		if i == 0 && strings.TrimSpace(lines[0]) == strings.TrimSpace(next[0]) {
			tail[0] = next[0]
		}
		shared := min(len(tail), len(next))
		if slices.Equal(tail[:shared], next[:shared]) && !leavesOpen(strings.Join(lines[:i], "\n")) {
			return lines[:i]
		}
	}
	return lines
}

// filled returns the lines that are not blank, without the space at their ends.
func filled(lines []string) (kept []string) {
	for _, line := range lines {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}

// leavesOpen reports whether a text opens a bracket that it does not close. What closes that one is no repeat.
func leavesOpen(text string) bool {
	depth := 0
	for _, r := range text {
		if strings.ContainsRune(opening, r) {
			depth++
		} else if strings.ContainsRune(closing, r) {
			depth = max(0, depth-1)
		}
	}
	return depth > 0
}

func leavesQuoted(text string) bool {
	return strings.ContainsFunc(quotes, func(quote rune) bool { return strings.Count(text, string(quote))%2 == 1 })
}
