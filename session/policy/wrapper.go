package policy

import (
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

// unwrap finds the commands that a command runs in its turn.
func (s *scanner) unwrap(c command) {
	args := c.args[1:]
	switch c.program() {
	case "sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "su":
		s.shell(args)
	case "eval":
		s.nestedScript(strings.Join(args, " "))
	case "watch":
		for _, rest := range operands(args) {
			s.nestedScript(strings.Join(rest, " "))
		}
	case "trap":
		if rests := operands(args); len(rests) > 0 {
			s.nestedScript(rests[0][0])
		}
	case "find":
		s.find(args, c.wrapped)
	case "git":
		s.git(args)
	case "xargs":
		for _, rest := range operands(args) {
			s.nestedCommand(append(slices.Clone(rest), rule.Unknown), true)
		}
	case "command":
		if len(args) > 0 && args[0] != "-v" && args[0] != "-V" {
			s.launcher(args)
		}
	case "env":
		for i, arg := range args {
			if arg == "-S" || arg == "--split-string" {
				s.nestedScript(strings.Join(args[i+1:], " "))
			}
		}
		s.launcher(args)
	case "sudo", "doas", "exec", "builtin", "nice", "ionice", "nohup", "setsid", "stdbuf", "time", "timeout",
		"busybox", "caffeinate":
		s.launcher(args)
	}
}

func (s *scanner) launcher(args []string) {
	for _, rest := range operands(args) {
		s.nestedCommand(rest, true)
	}
}

// operands returns each tail of args that may be the command after a launcher's
// own arguments. A word after an option may be its value or the command, so it yields both readings.
func operands(args []string) (tails [][]string) {
	afterOption := false
	for i, arg := range args {
		option := strings.HasPrefix(arg, "-")
		number := strings.IndexAny(arg, "0123456789") == 0
		if !option && !number && !strings.Contains(arg, "=") {
			tails = append(tails, args[i:])
			if !afterOption {
				break
			}
		}
		afterOption = option && arg != "--" && !strings.Contains(arg, "=")
	}
	return tails
}

// shell looks into `sh -c SCRIPT`. A script file is a program like any other, but one on stdin could be anything.
func (s *scanner) shell(args []string) {
	hasOption := func(letter string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, letter)
		})
	}
	isOperand := func(arg string) bool { return strings.IndexAny(arg, "-+") != 0 }
	switch {
	case hasOption("c"):
		for i, arg := range args {
			if !isOperand(arg) || i > 0 && strings.HasSuffix(args[i-1], "o") && !isOperand(args[i-1]) {
				continue
			}
			s.nestedScript(arg)
			if !all(args[:i], isOperand) {
				return
			}
		}
	case slices.Contains(args, "--version"):
	case hasOption("s") || !slices.ContainsFunc(args, isOperand) || !known(args[slices.IndexFunc(args, isOperand)]):
		s.nestedCommand([]string{rule.Unknown}, true)
	}
}

// git reads `git -C dir push` as `git push` too.
func (s *scanner) git(args []string) {
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace"}, args[i]) {
			i++
		}
	}
	if i > 0 && i < len(args) {
		s.nestedCommand(append([]string{"git"}, args[i:]...), true)
	}
}

// find's commands need rules of their own, since people allow `find *` to search.
func (s *scanner) find(args []string, wrapped bool) {
	for i, arg := range args {
		switch arg {
		case "-delete":
			s.nestedCommand([]string{"rm", rule.Unknown}, wrapped)
		case "-exec", "-execdir", "-ok", "-okdir":
			inner := args[i+1:]
			if end := slices.IndexFunc(inner, endsExec); end >= 0 {
				inner = inner[:end]
			}
			s.nestedCommand(withUnknown(inner, "{}"), wrapped)
		}
	}
}

func (s *scanner) nestedCommand(args []string, wrapped bool) {
	if len(args) > 0 && s.descend() {
		s.run(command{args: args, wrapped: wrapped, inner: true})
	}
}

func (s *scanner) nestedScript(text string) {
	if s.descend() {
		outer := s.wrapped
		s.wrapped = true
		s.script(text)
		s.wrapped = outer
	}
}

func (s *scanner) descend() bool {
	s.nested++
	if s.nested == maxNested {
		s.unreadable("it nests too many commands to check")
	}
	return s.nested < maxNested
}
