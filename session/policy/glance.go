package policy

import (
	"path"
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

// A glance is what the words of one command tell of it. The zero value is a command that does more than look.
type glance struct {
	// looks tells that it seems only to look, and sure that its words prove it.
	looks, sure bool
	sights      []sight
	// scripts are the shell scripts that it runs, which must only look too.
	scripts []string
	// repository is the folder in which it runs git, if it does.
	repository string
	// comparesFolders tells that it reads the files in a folder that it is given, as diff does.
	comparesFolders bool
	// globbed tells that its words depend on which files there are.
	globbed bool
}

// A sight is a file or a folder that a command looks at.
type sight struct {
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

func (g *glance) see(like sight, names ...string) {
	for _, like.name = range names {
		g.sights = append(g.sights, like)
	}
}

// seeming is the glance at a command that only the sandbox makes safe.
func seeming(role role, names ...string) glance {
	g := glance{looks: true}
	g.see(sight{role: role}, names...)
	return g
}

func (g glance) unsure() glance {
	g.sure = false
	return g
}

func glanceAt(words []string) glance {
	if len(words) == 0 || !known(words[0]) {
		return glance{}
	}
	name, args := words[0], words[1:]
	if dir, base := path.Split(name); dir != "" {
		if !among("/bin/ /usr/bin/ /usr/local/bin/", dir) {
			return glance{} // It could be any program.
		}
		return glanceAt(append([]string{base}, args...)).unsure()
	}
	var g glance
	switch p, listed := programs[name]; {
	case name != "echo" && asksForVersion(name, args):
		g = seeming(printsText)
	case name == "echo", name == "command" && len(args) == 2 && args[0] == "-v":
		g = seeming(printsText, args...)
		g.sure = true
	case name == "git":
		g = glanceAtGit(args)
	case name == "find":
		g = glanceAtFind(args)
	case listed:
		g = p.glance(name, args)
	default:
		g = glanceAtOther(name, args)
	}
	g.sure = g.sure && known(args...)
	return g
}

func asksForVersion(name string, args []string) bool {
	_, byV := afterAny(versionedByV, []string{name})
	return len(args) == 1 && (among("--version -version --help -V", args[0]) || byV && args[0] == "-v") && programs[name].safe == ""
}

func (p program) glance(name string, args []string) glance {
	a := parseArguments(p.safe, args)
	if name == "printf" && len(args) > 0 && args[0] != "--" { // Its options end at the format.
		a = parseArguments("", args[:1])
		a.operands = args
	}
	if a.has(p.changes) || p.accepts != nil && !p.accepts(a.operands) {
		return glance{}
	}
	like := sight{role: p.role, deep: a.has(p.recurses), follows: a.has(p.follows), skips: skipped(name, a)}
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
			return glance{}
		}
		if a.has("-f --file --from-file") {
			files = a.operands
		}
	}
	if len(files) == 0 && (like.deep || name == "ls") {
		files = []string{"."}
	}
	g := glance{looks: true, sure: !a.unknown && !p.boxed, comparesFolders: name == "diff"}
	g.see(like, slices.Concat(files, a.strays)...)
	if (name == "cd" || name == "pushd") && (len(files) == 0 || files[0] == "-") { // The environment may decide where it leads.
		return glance{}
	}
	return g
}

// glanceAtOther is for programs that run others, and those that have a subcommand that looks.
func glanceAtOther(name string, args []string) glance {
	words := append([]string{withoutVersion(name)}, args...)
	if rest, ok := afterAny(boxedReaders, words); ok {
		return seeming(readsContent, rest...)
	}
	if _, ok := afterAny(boxedReporters, words); ok {
		return seeming(printsText)
	}
	if rest, ok := afterAny("go env", words); ok && !parseArguments("", rest).has("-wu") {
		return seeming(printsText)
	}
	switch name {
	case "env", "hostname":
		return glance{looks: len(args) == 0}
	case "sh", "bash":
		if len(args) > 1 && among("-c -lc -ec", args[0]) {
			g := seeming(readsContent, args[2:]...)
			g.scripts = args[1:2]
			return g
		}
	case "xargs":
		return glanceAtXargs(args)
	}
	return glance{}
}

// withoutVersion reads python3.12 as python, and pip3 as pip.
func withoutVersion(name string) string {
	if short := strings.TrimRight(name, "0123456789."); short == "python" || short == "pip" {
		return short
	}
	return name
}
