package shell

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// In returns a line that runs a command in a folder, and nowhere if it cannot go there. The rules, the sandbox
// and the person who approves then learn of the folder as they do of any cd.
func In(dir, command string) string {
	if !filepath.IsAbs(dir) {
		dir = "./" + dir // So that it is no option, and CDPATH has no say.
	}
	quoted, err := syntax.Quote(filepath.ToSlash(dir), syntax.LangBash)
	if err != nil {
		quoted = "/dev/null" // No folder has a NUL in its name.
	}
	return "cd " + quoted + " && " + grouped(command)
}

// grouped puts a command in braces unless it needs none. A title shows one line, so it stays one if it can.
func grouped(command string) string {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	switch {
	case err == nil && len(script.Stmts) == 1 && followsAnd(script.Stmts[0]):
		return command
	case err == nil && !strings.ContainsAny(command, "\n#\\") && len(script.Stmts) > 0 &&
		!script.Stmts[len(script.Stmts)-1].Semicolon.IsValid():
		return "{ " + command + "; }"
	}
	return "{\n" + command + "\n}"
}

// followsAnd tells whether all of a statement depends on an && before it.
func followsAnd(stmt *syntax.Stmt) bool {
	binary, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return !ok || binary.Op != syntax.OrStmt && followsAnd(binary.X)
}
