package policy

import (
	"path"
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

// A summary is what one command's words tell about it. The zero value is a command that does more than look.
type summary struct {
	// looks tells that it seems only to look, and sure that its words prove it.
	looks, sure bool
	subjects    []subject
	// scripts are the shell scripts that it runs, which must only look too.
	scripts []string
	// repository is the folder in which it runs git, if it does.
	repository string
	// comparesFolders tells that it reads the files in a folder that it is given, as diff does.
	comparesFolders bool
	// globbed tells that its words depend on which files there are.
	globbed bool
}

// A subject is a file or a folder that a command looks at.
type subject struct {
	// name is as the command has it.
	name string
	role role
	// repository is set if the name starts at the top of the repository that holds this folder.
	repository string
	// deep tells that what lies below a folder is looked at too, and follows that links there are followed.
	deep, follows bool
	// skips tells whether a search leaves out a file. It may be nil.
	skips func(file string) bool
}

// addSubjects adds a subject for each name, with the other fields of like.
func (sum *summary) addSubjects(like subject, names ...string) {
	for _, like.name = range names {
		sum.subjects = append(sum.subjects, like)
	}
}

// seeming summarizes a command that seems only to look, and so is safe only in the sandbox.
func seeming(role role, names ...string) summary {
	sum := summary{looks: true}
	sum.addSubjects(subject{role: role}, names...)
	return sum
}

func (sum summary) unsure() summary {
	sum.sure = false
	return sum
}

// summarize takes a command's words, starting with the program.
func summarize(words []string) summary {
	if len(words) == 0 || !known(words[0]) {
		return summary{}
	}
	name, args := words[0], words[1:]
	if dir, base := path.Split(name); dir != "" {
		if !among("/bin/ /usr/bin/ /usr/local/bin/", dir) {
			return summary{} // It could be any program.
		}
		return summarize(append([]string{base}, args...)).unsure()
	}
	var sum summary
	p, listed := programs[name]
	switch {
	case name != "echo" && asksForVersion(name, args):
		sum = seeming(printsText)
	case name == "echo", name == "command" && len(args) == 2 && args[0] == "-v":
		sum = seeming(printsText, args...)
		sum.sure = true
	case name == "git":
		sum = summarizeGit(args)
	case name == "find":
		sum = summarizeFind(args)
	case listed:
		sum = p.summarize(name, args)
	default:
		sum = summarizeOther(name, args)
	}
	sum.sure = sum.sure && known(args...)
	return sum
}

func asksForVersion(name string, args []string) bool {
	_, byV := afterAny(versionedByV, []string{name})
	asks := len(args) == 1 && (among("--version -version --help -V", args[0]) || byV && args[0] == "-v")
	return asks && programs[name].safe == ""
}

func (p program) summarize(name string, args []string) summary {
	a := parseArguments(p.safe, args)
	if name == "printf" && len(args) > 0 && args[0] != "--" { // Its options end at the format.
		a = parseArguments("", args[:1])
		a.operands = args
	}
	if a.has(p.changes) || p.accepts != nil && !p.accepts(a.operands) {
		return summary{}
	}
	like := subject{role: p.role, deep: a.has(p.recurses), follows: a.has(p.follows), skips: skipped(name, a)}
	files := a.operands
	if name == "rg" && a.has("--files") {
		like.role = listsNames
	} else if p.script != nil {
		scripts := a.values("-e --regexp")
		if takesE, valued := lookUp(p.safe, "-e"); !takesE || !valued || len(scripts) == 0 {
			scripts, files = files[:min(1, len(files))], files[min(1, len(files)):]
		}
		// What is computed in a script is most often a line's number.
		if !all(scripts, func(script string) bool { return p.script(strings.ReplaceAll(script, rule.Unknown, "1")) }) {
			return summary{}
		}
		if a.has("-f --file --from-file") {
			files = a.operands
		}
	}
	if len(files) == 0 && (like.deep || name == "ls") {
		files = []string{"."}
	}
	sum := summary{looks: true, sure: !a.unknown && !p.sandboxed, comparesFolders: name == "diff"}
	sum.addSubjects(like, slices.Concat(files, a.maybeFiles)...)
	if changesFolder(name) && (len(files) == 0 || files[0] == "-") { // The environment may decide where it leads.
		return summary{}
	}
	return sum
}

// summarizeOther is for programs that run others, and those that have a subcommand that looks.
func summarizeOther(name string, args []string) summary {
	words := append([]string{withoutVersion(name)}, args...)
	if rest, ok := afterAny(sandboxedReaders, words); ok {
		return seeming(readsContent, rest...)
	}
	if _, ok := afterAny(sandboxedReporters, words); ok {
		return seeming(printsText)
	}
	if rest, ok := afterAny("go env", words); ok && !parseArguments("", rest).has("-wu") {
		return seeming(printsText)
	}
	switch name {
	case "env", "hostname":
		return summary{looks: len(args) == 0}
	case "sh", "bash":
		if len(args) > 1 && among("-c -lc -ec", args[0]) {
			sum := seeming(readsContent, args[2:]...)
			sum.scripts = args[1:2]
			return sum
		}
	case "xargs":
		return summarizeXargs(args)
	}
	return summary{}
}

// withoutVersion reads python3.12 as python, and pip3 as pip.
func withoutVersion(name string) string {
	if short := strings.TrimRight(name, "0123456789."); short == "python" || short == "pip" {
		return short
	}
	return name
}
