package policy

import (
	"path"
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

// grants returns the narrowest useful patterns that together allow the command, or none if there are none.
func (c command) grants() []string {
	c = c.plain()
	prefixes, wildcard := c.routines(), " *"
	if len(prefixes) == 0 {
		prefixes, wildcard = [][]string{c.args}, ""
	}
	if _, commits := afterAny("git add,git commit", c.args); commits && len(c.assignments) == 0 {
		prefixes = [][]string{{"git", "add"}, {"git", "commit"}}
	}
	var patterns []string
	for _, prefix := range prefixes {
		words := slices.Concat(c.assignments, prefix)
		if !known(words...) {
			return nil
		}
		patterns = append(patterns, rule.Quote(words)+wildcard)
	}
	return patterns
}

// granted tells whether the allow rules cover a command.
func (j judge) granted(c command) bool {
	plain := c.plain()
	covers := func(words []string) bool {
		joined := rule.Join(words)
		return j.allow.has(Shell, func(r rule.Rule) bool { return r.Words.Matches(joined) && !overreaches(r, words) })
	}
	if covers(c.words()) || covers(plain.words()) {
		return true
	}
	// A build tool's goals are granted one by one, wherever they stand among its options.
	goals := plain.routines()
	return len(goals) > 0 && all(goals, func(goal []string) bool {
		return covers(slices.Concat(plain.assignments, goal, []string{"-D" + rule.Unknown}))
	})
}

// overreaches tells whether the wildcard in a rule for one routine goal would cover another goal,
// as shell(mvn test *) would cover `mvn test deploy`.
func overreaches(r rule.Rule, words []string) bool {
	i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	if i < 0 {
		return false
	}
	c := command{assignments: words[:i], args: words[i:]}
	if _, ok := builders[builderName(c.args[0])]; !ok {
		return false
	}
	for length := 1; length <= min(2, len(c.args)); length++ {
		short := command{assignments: c.assignments, args: c.args[:length]}
		if len(short.routines()) > 0 && slices.Equal(short.grants(), []string{r.Pattern}) {
			return !slices.Equal(c.grants(), short.grants())
		}
	}
	return false
}

// routines returns the starts of the command that may be granted with any arguments.
// A build tool has one for each goal, and any other routine command has one.
func (c command) routines() [][]string {
	if len(c.args) == 0 {
		return nil
	}
	if b, ok := builders[builderName(c.args[0])]; ok {
		return b.routines(c.args)
	}
	if rest, ok := afterRoutine(c.args); ok {
		return [][]string{c.args[:len(c.args)-len(rest)]}
	}
	return nil
}

// afterRoutine returns the arguments of a routine command.
func afterRoutine(args []string) (rest []string, found bool) {
	name := withoutVersion(strings.TrimSuffix(path.Base(args[0]), ".exe"))
	words := append([]string{name}, afterOptions(leadingOptions[name], args[1:])...)
	if rest, ok := afterAny(routine, words); ok {
		return rest, true
	}
	if len(words) < 2 {
		return nil, false
	}
	rest, ok := afterAny(scriptRunners, words)
	if ok && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") && !publishes(rest[0]) {
		return rest[1:], true
	}
	if rest, ok := afterAny(mixedRunners, words); ok && len(rest) > 0 && routineScript(rest[0]) {
		return rest[1:], true
	}
	if name == "python" && isTestScript(words[1]) {
		return words[2:], true
	}
	if rest, ok := afterAny(launchers, words); ok {
		rest = afterOptions(leadingOptions[name], rest)
		if len(rest) > 0 && !among(packageManagers, path.Base(rest[0])) {
			return afterRoutine(rest)
		}
	}
	return args[1:], isTestScript(args[0])
}

// afterOptions skips the options of a list, and a toolchain as in `cargo +nightly`.
func afterOptions(list string, args []string) []string {
	for len(args) > 0 && len(args[0]) > 1 && list != "" {
		var a arguments
		if args[0][0] == '-' && a.add(list, args[0]) && !a.unknown && len(args) > 1 {
			args = args[1:]
		} else if a.unknown || strings.IndexAny(args[0], "-+") != 0 {
			break
		}
		args = args[1:]
	}
	return args
}

func isTestScript(file string) bool { return among("runtests.py run_tests.py", path.Base(file)) }

func routineScript(name string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(name, "-", ":"), ":")
	return among(routineScripts, first) && !publishes(name)
}

func publishes(word string) bool {
	return containsAny(strings.ToLower(word), strings.Fields(publishing)...)
}
