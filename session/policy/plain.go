package policy

import (
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

// plain returns a command without what only limits its time or changes how its output looks.
func (c command) plain() command {
	assignments := slices.DeleteFunc(slices.Clone(c.assignments), quietAssignment)
	args := c.args
	for len(args) > 1 {
		rest := afterLauncher(args)
		if len(rest) == 0 || strings.HasPrefix(rest[0], "-") || strings.Contains(rest[0], "=") {
			break
		}
		args = rest
	}
	if len(args) > 0 {
		c.assignments, c.args = assignments, args
	}
	return c
}

// afterLauncher returns what timeout or env runs, if they do nothing else of note.
func afterLauncher(args []string) []string {
	rest := args[1:]
	switch args[0] {
	case "timeout":
		if len(rest) > 2 && isTimeoutOption(rest[0], rest[1]) {
			rest = rest[2:]
		}
		if isDuration(rest[0]) {
			return rest[1:]
		}
	case "env":
		for len(rest) > 0 && quietAssignment(rest[0]) {
			rest = rest[1:]
		}
		return rest
	}
	return nil
}

func isTimeoutOption(name, value string) bool {
	return name == "-k" && isDuration(value) || name == "-s" && among("KILL TERM INT 9", value)
}

func isDuration(word string) bool {
	return isNumber(strings.Replace(strings.TrimRight(word, "smh"), ".", "", 1))
}

func quietAssignment(word string) bool {
	name, value, assigns := strings.Cut(word, "=")
	if among("PAGER GIT_PAGER", name) {
		return assigns && (value == "" || value == "cat")
	}
	return assigns && among(quietVariables, name) && !strings.ContainsAny(value, "/*?[ "+rule.Unknown)
}
