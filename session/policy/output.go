package policy

import (
	"slices"
	"strings"
)

// Output is what a command's output is to the agent that runs it.
type Output int

// The kinds of output.
const (
	// OtherOutput may be anything, as that of a script.
	OtherOutput Output = iota
	// Log tells how a build, a test or an install went.
	Log
	// Wanted is what the command was run for, as that of cat, git diff or tail.
	Wanted
)

const (
	showingPrograms = "git gh glab hg jj curl wget kubectl psql sqlite3 mysql man bat less more zcat journalctl"
	showingWords    = "--help help --list list ls show logs diff doc tree info inspect view --collect-only"
	loggingPrograms = "make ninja cmake ctest mvn mvnw gradle gradlew bazel pytest tox jest vitest mocha rspec tsc"
	// These count also as parts of a word, as in run_tests.sh or build:web.
	loggingWords = "test tests pytest unittest nextest jest vitest build compile install ci sync add update"
)

// OutputOf tells what a line's output is, by its commands. One that shows something outweighs the rest.
func OutputOf(line string) (output Output) {
	for _, c := range scan(line, "", "").commands {
		if len(c.args) > 0 {
			output = max(output, c.output())
		}
	}
	return output
}

func (c command) output() Output {
	name := c.program()
	role := programs[name].role
	shows := func(word string) bool { return among(showingWords, word) }
	logs := func(word string) bool {
		parts := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("_-:.", r) })
		return slices.ContainsFunc(parts, func(part string) bool { return among(loggingWords, part) })
	}
	switch {
	case changesFolder(name), name == "test", name == "[", name == "echo":
		return OtherOutput
	case role == readsContent, role == listsNames, name == "find", among(showingPrograms, name),
		slices.ContainsFunc(c.args[1:], shows):
		return Wanted
	case among(loggingPrograms, name), logs(name), slices.ContainsFunc(c.args[1:min(len(c.args), 3)], logs):
		return Log
	}
	return OtherOutput
}
