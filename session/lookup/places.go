package lookup

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/position"
	"agentls/session/workspace"
)

// Place is where a name stands.
type Place struct {
	// Path is absolute, with links resolved. For what is no file, such as a class in an archive, it is a URI.
	Path string
	// Line counts from 1.
	Line   int
	offset int
}

// IsFile reports whether the place's path is a file's.
func (p Place) IsFile() bool { return filepath.IsAbs(p.Path) }

// byLine sorts places, and keeps one of each line.
func byLine(places []Place) []Place {
	compare := func(a, b Place) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) }
	slices.SortStableFunc(places, compare)
	return slices.CompactFunc(places, func(a, b Place) bool { return compare(a, b) == 0 })
}

const byteOrderMark = "\uFEFF"

// text is one file. Offsets are those of plain.
type text struct {
	path    string
	content []byte
	plain   string
	err     error
	// starts are the offsets of LSP's lines, which a lone CR ends too, and ends those of the line feeds.
	starts, ends []int
}

func (l *Lookup) text(path string) *text {
	if l.texts[path] == nil {
		t := &text{path: path, err: errors.New(path + " is no file")}
		if filepath.IsAbs(path) {
			t.content, t.err = l.files.ReadText(path)
			t.plain = workspace.Plain(string(t.content))
			t.findLines()
		}
		l.texts[path] = t
	}
	return l.texts[path]
}

func (t *text) findLines() {
	t.starts = []int{0}
	for i := range len(t.plain) {
		if t.plain[i] == '\n' {
			t.ends = append(t.ends, i)
		}
		if t.plain[i] == '\n' || t.plain[i] == '\r' {
			t.starts = append(t.starts, i+1)
		}
	}
}

// Text returns a file's text as the places count it.
func (l *Lookup) Text(path string) (string, error) { return l.text(path).plain, l.text(path).err }

func (t *text) at(offset int) Place {
	before, _ := slices.BinarySearch(t.ends, offset)
	return Place{Path: t.path, Line: before + 1, offset: offset}
}

func (t *text) offset(at position.Position, encoding position.Encoding) int {
	if int(at.Line) >= len(t.starts) {
		return len(t.plain)
	}
	start := t.starts[at.Line]
	return start + encoding.Offset(t.plain[start:], position.Position{Character: at.Character})
}

func (t *text) isMarked() bool { return bytes.HasPrefix(t.content, []byte(byteOrderMark)) }

// aim returns a position in the word that starts at an offset, whether or not the server counts a byte order mark.
func (t *text) aim(offset int) position.Position {
	at := position.UTF16.Advance(position.Position{}, t.plain[:offset])
	if at.Line == 0 && t.isMarked() {
		at.Character++
	}
	return at
}

// span returns the bytes of a range that should start with a word. Servers differ in whether they count a byte
// order mark, so the word decides.
func (t *text) span(r span, encoding position.Encoding, word string) (start, end int) {
	if r.Start.Line == 0 && t.isMarked() {
		marked := byteOrderMark + t.plain
		start = encoding.Offset(marked, r.Start) - len(byteOrderMark)
		if start >= 0 && isWordAt(t.plain, start, word) {
			return start, encoding.Offset(marked, r.End) - len(byteOrderMark)
		}
	}
	return t.offset(r.Start, encoding), t.offset(r.End, encoding)
}

// place returns where a location starts.
func (l *Lookup) place(at location, encoding position.Encoding, word string) Place {
	uri, r := at.target()
	t := l.text(l.pathOf(uri))
	if t.err != nil {
		return Place{Path: t.path, Line: int(r.Start.Line) + 1}
	}
	start, _ := t.span(r, encoding, word)
	return t.at(start)
}

// pathOf returns the file that a URI names, or else the URI.
func (l *Lookup) pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return uri
	}
	path := parsed.Path
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" {
		path = rest
	}
	return l.files.Resolve(filepath.FromSlash(path))
}
