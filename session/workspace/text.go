package workspace

import (
	"bytes"
	"sort"
	"strings"
	"unicode/utf8"

	"agentls/internal/base/diff"
)

const byteOrderMark = "\xef\xbb\xbf"

// Plain returns text as a model sees it: with LF endings and no byte order mark.
func Plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
}

// Conform returns text with the byte order mark and the line endings of like.
// The lines that the two share keep their bytes, also where endings are mixed or bytes are not UTF-8.
// Models and previews see LF alone, so text with CRLF means it, and is left as it is.
func Conform(text, like string) string {
	if like == "" || strings.Contains(text, "\r\n") && !strings.Contains(like, "\r\n") {
		return text
	}
	return keepBytes(text, like)
}

// Overwrite returns the content of a file whose whole text an agent gives. Unlike Conform, it never changes the endings
// of lines that stay.
func Overwrite(before []byte, text string) []byte {
	if bytes.Contains(before, []byte("\n")) || !utf8.Valid(before) || bytes.HasPrefix(before, []byte(byteOrderMark)) {
		text = keepBytes(text, string(before))
	}
	return []byte(text)
}

// keepBytes is conform for text that went through a model or a preview.
func keepBytes(text, like string) string {
	return conform(restoreInvalid(Plain(text), Plain(like)), like)
}

func conform(text, like string) string { return splice(like, diff.Lines(Plain(like), Plain(text))) }

// Splice makes changes in content, and alters no other byte. They are in order, and their offsets are those of
// Plain(content). Lines that a change repeats keep their own endings.
func Splice(content string, changes []Change) string {
	plain := Plain(content)
	var fine []Change
	for _, change := range changes {
		for _, c := range diff.Lines(plain[change.Start:change.End], change.New) {
			fine = append(fine, Change{Start: change.Start + c.Start, End: change.Start + c.End, New: c.New})
		}
	}
	return splice(content, fine)
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// splice makes changes, whose offsets are those of Plain(content), in content
// itself. A new line ends as the one that it replaces, or else as the one before.
func splice(content string, changes []Change) string {
	body := strings.TrimPrefix(content, byteOrderMark)
	var crlfs []int // where Plain dropped a CR
	for i := 1; i < len(body); i++ {
		if body[i] == '\n' && body[i-1] == '\r' {
			crlfs = append(crlfs, i-1-len(crlfs))
		}
	}
	var out strings.Builder
	out.WriteString(content[:len(content)-len(body)])
	done := 0
	for _, change := range changes {
		start := change.Start + sort.SearchInts(crlfs, change.Start)
		out.WriteString(body[done:start])
		done = change.End + sort.SearchInts(crlfs, change.End)
		crlf := len(crlfs) > 0 && endsInCRLF(body, start)
		replaced := body[start:done]
		for line := range strings.Lines(change.New) {
			if old, rest, ended := strings.Cut(replaced, "\n"); ended {
				crlf = strings.HasSuffix(old, "\r")
				replaced = rest
			}
			if text, ended := strings.CutSuffix(line, "\n"); ended && crlf {
				line = text + "\r\n"
			}
			out.WriteString(line)
		}
	}
	out.WriteString(body[done:])
	return out.String()
}

// endsInCRLF judges the line at offset, or the one before if that has no ending.
func endsInCRLF(text string, offset int) bool {
	end := offset + strings.IndexByte(text[offset:], '\n')
	if end < offset {
		end = strings.LastIndexByte(text, '\n')
	}
	return end > 0 && text[end-1] == '\r'
}
