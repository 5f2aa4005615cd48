package diagnose

import (
	"iter"
	"strings"
	"sync"
	"unicode/utf8"

	"agentls/internal/base/diff"
	"agentls/session/workspace"
)

// words is a set of names in code. Nothing here parses, so it works for any language.
type words map[string]bool

// keywords are too common to tie two files together.
var keywords = sync.OnceValue(func() words {
	set := words{}
	for word := range wordsIn(`_ abstract and any as async await bool boolean break byte case catch char class const
		continue declare def default defer do double elif else enum err error except export extends extern false False
		final float float64 fn for from func function if impl implements import in int int64 interface is let long map
		mod mut new nil None not null number or package pass private protected pub public range readonly return self
		static str string struct switch the this throw trait true True try type typedef undefined unsigned use var
		void while with`) {
		set[word] = true
	}
	return set
})

func inWord(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '_' || b == '$' || b >= utf8.RuneSelf
}

// wordsIn yields each name in a text, and the text that follows it.
func wordsIn(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for end := 0; end < len(text); end++ {
			start := end
			for end < len(text) && inWord(text[end]) {
				end++
			}
			isNumber := end > start && '0' <= text[start] && text[start] <= '9'
			if end > start && !isNumber && !yield(text[start:end], text[end:]) {
				return
			}
		}
	}
}

func (set words) add(text string) {
	for word := range wordsIn(text) {
		if !set[word] && !keywords()[word] {
			set[strings.Clone(word)] = true
		}
	}
}

func (set words) anyIn(text string) bool {
	for word := range wordsIn(text) {
		if set[word] {
			return true
		}
	}
	return false
}

func touchedBy(edits []workspace.Edit) words {
	set := words{}
	for _, edit := range edits {
		set.addTouched(edit)
	}
	return set
}

// addTouched adds the names on the lines that an edit changes, and those of the declarations around them.
// For a file that comes or goes, it adds its module's name too.
func (set words) addTouched(edit workspace.Edit) {
	before := workspace.Plain(string(edit.Before))
	for _, change := range diff.Lines(before, workspace.Plain(string(edit.After))) {
		lines := before[change.Start:change.End] + change.New
		set.add(before[change.Start:change.End] + "\n" + change.New)
		for head := range heads(before[:change.Start], indentOf(strings.TrimLeft(lines, "\n"))) {
			set.add(declared(head))
		}
	}
	if edit.Created || edit.Deleted {
		set.add(moduleOf(edit.Path))
	}
}

// line is a line of a file, known by its code, since lines move.
type line struct{ path, code string }

// writtenBy returns the lines that some edits bring.
func writtenBy(edits []workspace.Edit) map[line]bool {
	written := map[line]bool{}
	for _, edit := range edits {
		if edit.Created { // All of its errors are new.
			continue
		}
		for _, change := range diff.Lines(workspace.Plain(string(edit.Before)), workspace.Plain(string(edit.After))) {
			for code := range strings.Lines(change.New) {
				written[line{edit.Path, strings.TrimSpace(code)}] = true
			}
		}
	}
	return written
}

// heads yields, from the end of a text backwards, the lines that open the blocks around one with this indentation.
func heads(text string, indent int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for indent > 0 && text != "" {
			start := strings.LastIndexByte(text[:len(text)-1], '\n') + 1
			head := text[start:]
			text = text[:start]
			code := strings.TrimSpace(head)
			// A line that starts with a bracket ends a head of several lines.
			if code == "" || strings.ContainsAny(code[:1], "{)]#/") || indentOf(head) >= indent {
				continue
			}
			if indent = indentOf(head); !yield(head) {
				return
			}
		}
	}
}

func indentOf(code string) int { return len(code) - len(strings.TrimLeft(code, " \t")) }

// declared returns the name that a line likely declares: the first before a parenthesis, or else the first.
func declared(code string) (first string) {
	for word, rest := range wordsIn(code) {
		switch {
		case keywords()[word]:
		case strings.HasPrefix(rest, "("):
			return word
		case first == "":
			first = word
		}
	}
	return first
}
