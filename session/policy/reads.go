package policy

import (
	"slices"
	"strings"
)

// OnlyReads reports whether a command line is sure to change no file. That says nothing of whether it may run.
func OnlyReads(line string) bool {
	effects := scan(line, "", "")
	return effects.unknown == "" && len(effects.writes) == 0 &&
		!slices.ContainsFunc(effects.commands, func(c command) bool { return !c.onlyReads() })
}

func (c command) onlyReads() bool {
	if len(c.assignments) > 0 || len(c.args) == 0 {
		return false
	}
	args := c.args[1:]
	lacks := func(options ...string) bool {
		return known(args...) && !slices.ContainsFunc(args, func(arg string) bool {
			return slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(arg, option) })
		})
	}
	switch c.args[0] {
	case "ls", "cat", "head", "tail", "wc", "nl", "grep", "diff", "cut", "tr", "jq", "stat", "du", "echo", "pwd", "cd", "which", "true":
		return true
	case "rg":
		return lacks("--pre", "--hostname-bin")
	case "find":
		return lacks("-delete", "-exec", "-ok", "-fprint", "-fls")
	case "git":
		return len(args) > 0 && slices.Contains([]string{"status", "diff", "log", "show", "blame", "ls-files", "rev-parse"}, args[0]) && lacks("--ou")
	case "sed": // As in sed -n 10,20p FILE.
		return len(args) == 3 && args[0] == "-n" && strings.Trim(args[1], "0123456789,") == "p" && known(args[2]) && !strings.HasPrefix(args[2], "-")
	}
	return false
}
