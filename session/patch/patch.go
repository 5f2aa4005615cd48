// Package patch reads the patches that OpenAI's models write for their tool apply_patch, and applies them to texts.
package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/lazy"
)

// Grammar is the format in Lark's notation. An API that takes it lets the model write nothing else.
const Grammar = `start: "*** Begin Patch" LF file+ "*** End Patch" LF?
file: "*** Add File: " TEXT LF ("+" TEXT? LF)+
  | "*** Delete File: " TEXT LF
  | "*** Update File: " TEXT LF ("*** Move to: " TEXT LF)? line* ("*** End of File" LF)?
line: ("@@" | "@@ " TEXT | ("+" | "-" | " ") TEXT?) LF
TEXT: /.+/
%import common.LF
`

// The marks that start a patch's own lines.
const (
	begin     = "*** Begin Patch"
	end       = "*** End Patch"
	moveTo    = "*** Move to:"
	endOfFile = "*** End of File"
)

// Action is what a patch does to a file.
type Action string

// The actions, by their marks.
const (
	Add    Action = "*** Add File:"
	Delete Action = "*** Delete File:"
	Update Action = "*** Update File:"
)

// File is the part of a patch about one file.
type File struct {
	Action Action
	Path   string
	// Content is an added file's.
	Content string
	// MoveTo and Hunks are an updated file's.
	MoveTo string
	Hunks  []Hunk
}

// Hunk is one place to change.
type Hunk struct {
	// Anchors are lines that come before it, such as its class and its function.
	Anchors []string
	// Old and New both hold the lines of context.
	Old, New []string
	AtEnd    bool
}

func (h Hunk) isEmpty() bool { return len(h.Old)+len(h.New) == 0 }

// Parse reads a patch. Its errors tell the model what to mend.
func Parse(input string) ([]File, error) {
	lines, err := unwrap(input)
	if err != nil {
		return nil, err
	}
	var parts []*part
	for i, line := range lines {
		if action, path, found := header(line); found {
			parts = append(parts, &part{File: File{Action: action, Path: path}})
			continue
		}
		switch mark := strings.TrimRight(line, " \t"); {
		case mark == begin || mark == end: // Some models repeat them, or put each file in its own.
		case len(parts) > 0:
			err = parts[len(parts)-1].read(line)
		case mark != "":
			err = fmt.Errorf("a file's part must start with %q, %q or %q", Add, Update, Delete)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the patch is %q, but %w", i+1, cut.Head(line, 100), err)
		}
	}
	if len(parts) == 0 {
		return nil, errors.New("the patch names no file")
	}
	files := make([]File, len(parts))
	for i, p := range parts {
		if files[i], err = p.finish(); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// wrapper matches the first and last lines of a here-document or a block of Markdown.
var wrapper = lazy.Regexp("^(?:(?:apply_?patch *)?<<-? *['\"]?\\w+['\"]?|```\\w*|[A-Z_]+)$")

// unwrap returns a patch's lines. Without its last mark it may have been cut off.
func unwrap(input string) ([]string, error) {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(input, "\r\n", "\n")), "\n")
	if n := len(lines); n > 2 && wrapper().MatchString(lines[0]) && wrapper().MatchString(lines[n-1]) {
		lines = lines[1 : n-1]
	}
	last := len(lines) - 1
	lines[last] = strings.TrimSpace(lines[last])
	if _, _, isHeader := header(lines[0]); !isHeader && strings.TrimSpace(lines[0]) != begin || lines[last] != end {
		return nil, fmt.Errorf("a patch's first line must be %q and its last %q; between them, "+
			"each file's part starts with %q, %q or %q and its path", begin, end, Add, Update, Delete)
	}
	return lines, nil
}

func header(line string) (action Action, path string, found bool) {
	for _, action := range []Action{Add, Delete, Update} {
		if path, found := strings.CutPrefix(line, string(action)); found {
			return action, strings.TrimSpace(path), true
		}
	}
	return "", "", false
}

// part is a File that is being read.
type part struct {
	File
	added strings.Builder
	// blanks counts the empty lines since the last one with a sign.
	blanks int
}

func (p *part) read(line string) error {
	switch text, isAdded := strings.CutPrefix(line, "+"); {
	case p.Action == Update:
		return p.readUpdate(line)
	case p.Action == Delete && line != "":
		return errors.New("a deleted file takes no lines")
	case isAdded:
		p.added.WriteString(strings.Repeat("\n", p.blanks) + text + "\n")
		p.blanks = 0
	case line == "":
		p.blanks++
	case line != endOfFile:
		return errors.New(`each line of an added file must start with "+"`)
	}
	return nil
}

// lineNumbers matches what a unified diff has after @@.
var lineNumbers = lazy.Regexp(`^ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@`)

func (p *part) readUpdate(line string) error {
	if path, found := strings.CutPrefix(line, moveTo); found && len(p.Hunks) == 0 && p.MoveTo == "" {
		p.MoveTo = strings.TrimSpace(path)
		return nil
	}
	if line == "" { // It is context that has lost its space, unless the hunk ends here.
		p.blanks++
		return nil
	}
	anchor, opens := strings.CutPrefix(line, "@@")
	if n := len(p.Hunks); n == 0 || opens && !p.Hunks[n-1].isEmpty() {
		p.Hunks = append(p.Hunks, Hunk{})
	}
	h := &p.Hunks[len(p.Hunks)-1]
	blanks := make([]string, p.blanks)
	p.blanks = 0
	switch {
	case opens:
		if anchor = lineNumbers().ReplaceAllString(anchor, ""); strings.Trim(anchor, " \t@") != "" {
			h.Anchors = append(h.Anchors, strings.TrimPrefix(anchor, " "))
		}
		return nil
	case h.AtEnd:
		return fmt.Errorf("only a new hunk or file may follow %q", endOfFile)
	case !strings.ContainsAny(line[:1], " -+") && strings.TrimSpace(line) != endOfFile:
		return errors.New(`each line of a hunk must start with " " for context, "-" or "+"`)
	}
	h.Old, h.New = append(h.Old, blanks...), append(h.New, blanks...)
	h.AtEnd = line[0] == '*'
	if line[0] == ' ' || line[0] == '-' {
		h.Old = append(h.Old, line[1:])
	}
	if line[0] == ' ' || line[0] == '+' {
		h.New = append(h.New, line[1:])
	}
	return nil
}

func (p *part) finish() (File, error) {
	p.Content = p.added.String()
	p.Hunks = slices.DeleteFunc(p.Hunks, Hunk.isEmpty)
	switch {
	case p.Path == "":
		return File{}, fmt.Errorf("%q needs a path", p.Action)
	case namesFolder(p.Path) || namesFolder(p.MoveTo): // A link would then stand for the file that it leads to.
		return File{}, fmt.Errorf("the part for %s has a folder's path; name each file in full", p.Path)
	case p.Action == Update && len(p.Hunks) == 0 && p.MoveTo == "":
		return File{}, fmt.Errorf("the patch has no hunk for %s", p.Path)
	}
	return p.File, nil
}

func namesFolder(path string) bool { return strings.HasSuffix(strings.TrimSuffix(path, "."), "/") }
