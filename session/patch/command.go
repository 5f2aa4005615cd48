package patch

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/lazy"
)

// InCommand returns the patch of a shell command that does nothing but run apply_patch, perhaps in another folder.
// Its paths are then from the folder that the command starts in.
func InCommand(command string) (input string, ok bool) {
	if !strings.Contains(command, begin) {
		return "", false
	}
	command = closed(command)
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return "", false
	}
	var steps []*syntax.Stmt
	for _, statement := range file.Stmts {
		steps = append(steps, chain(statement)...)
	}
	if len(steps) == 0 {
		return "", false
	}
	input, ok = source(command).patchOf(steps[len(steps)-1])
	for _, step := range slices.Backward(steps[:len(steps)-1]) {
		words := wordsOf(step)
		words = slices.DeleteFunc(words, func(word string) bool { return word == "--" })
		if len(words) != 2 || words[0] != "cd" || words[1] == "-" || len(step.Redirs) > 0 {
			return "", false
		}
		input = InFolder(words[1], input)
	}
	return input, ok
}

var opener = lazy.Regexp(`<<-? *['"]?(\w+)`)

// closed ends a here-document that runs to the end of a command, as bash does, if its patch is whole.
func closed(command string) string {
	whole := strings.TrimSpace(command)
	if match := opener().FindStringSubmatch(command); match != nil && strings.HasSuffix(whole, "\n"+end) {
		return whole + "\n" + match[1]
	}
	return command
}

// AmongCommands reports whether a command hands a patch to apply_patch at all, whatever else it does.
func AmongCommands(command string) (found bool) {
	if !strings.Contains(command, begin) {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && isTool(call.Args[0].Lit()) {
			found = true
		}
		return !found
	})
	return found
}

func isTool(name string) bool { return name == "apply_patch" || name == "applypatch" }

// chain returns the statements that && joins.
func chain(s *syntax.Stmt) []*syntax.Stmt {
	if both, ok := s.Cmd.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt {
		return append(chain(both.X), chain(both.Y)...)
	}
	return []*syntax.Stmt{s}
}

// source is the text of a command.
type source string

func (src source) patchOf(s *syntax.Stmt) (string, bool) {
	if pipe, ok := s.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		from, to := wordsOf(pipe.X), wordsOf(pipe.Y)
		if slices.Equal(from, []string{"cat"}) && len(to) == 1 && isTool(to[0]) && len(pipe.Y.Redirs) == 0 {
			return src.stdin(pipe.X)
		}
	}
	switch words := wordsOf(s); {
	case len(words) == 1 && isTool(words[0]):
		return src.stdin(s)
	case len(s.Redirs) > 0:
	case words == nil:
		return src.substituted(s)
	case len(words) == 2 && isTool(words[0]):
		return words[1], true
	case len(words) == 3 && slices.Contains([]string{"bash", "sh", "zsh"}, filepath.Base(words[0])) &&
		(words[1] == "-c" || words[1] == "-lc"):
		return InCommand(words[2])
	}
	return "", false
}

// substituted returns the patch of apply_patch "$(cat <<EOF … EOF)".
func (src source) substituted(s *syntax.Stmt) (string, bool) {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 2 || !isTool(call.Args[0].Lit()) || len(call.Args[1].Parts) != 1 {
		return "", false
	}
	quoted, ok := call.Args[1].Parts[0].(*syntax.DblQuoted)
	if !ok || len(quoted.Parts) != 1 {
		return "", false
	}
	inner, ok := quoted.Parts[0].(*syntax.CmdSubst)
	if !ok || len(inner.Stmts) != 1 || !slices.Equal(wordsOf(inner.Stmts[0]), []string{"cat"}) {
		return "", false
	}
	return src.stdin(inner.Stmts[0])
}

// stdin returns a statement's here-document as it is written. A patch's $ and ` are its own, even where the model
// has not quoted the delimiter.
func (src source) stdin(s *syntax.Stmt) (string, bool) {
	if len(s.Redirs) != 1 {
		return "", false
	}
	r := s.Redirs[0]
	switch {
	case r.Op == syntax.WordHdoc:
		return literal(r.Word)
	case r.Hdoc == nil:
		return "", false
	}
	// The parser's range takes in the delimiter's line.
	text := string(src[r.Hdoc.Pos().Offset():r.Hdoc.End().Offset()])
	text = text[:strings.LastIndexByte(text, '\n')+1]
	if r.Op == syntax.DashHdoc {
		var lines []string
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimLeft(line, "\t"))
		}
		text = strings.Join(lines, "")
	}
	return text, true
}

// wordsOf returns those of a simple command, or nil if it is none or a shell would have to work them out.
func wordsOf(s *syntax.Stmt) (words []string) {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || s.Negated || s.Background {
		return nil
	}
	for _, word := range call.Args {
		text, ok := literal(word)
		if !ok {
			return nil
		}
		words = append(words, text)
	}
	return words
}

func literal(word *syntax.Word) (string, bool) {
	plain := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case nil, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return "", false
	}
	fields, err := expand.Fields(&expand.Config{}, word)
	return strings.Join(fields, ""), err == nil && len(fields) == 1
}

// InFolder puts a folder before each relative path of a patch.
func InFolder(dir, input string) string {
	lines := strings.Split(input, "\n")
	for i, line := range lines {
		for _, mark := range []string{string(Add), string(Delete), string(Update), moveTo} {
			path, found := strings.CutPrefix(line, mark)
			path = strings.TrimSpace(path)
			if found && path != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/") {
				// Cleaning the path would be wrong where the folder is a link.
				lines[i] = mark + " " + strings.TrimSuffix(dir, "/") + "/" + path
			}
		}
	}
	return strings.Join(lines, "\n")
}
