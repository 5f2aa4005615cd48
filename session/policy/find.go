package policy

import (
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

// The parts of find's expression that only look, without and with a value, and those that change something.
const (
	findFlags  = "( ) ! , -a -and -o -or -not -empty -executable -readable -writable -print -print0 -prune -quit -ls -true -false -depth -xdev"
	findValued = `-name -iname -path -ipath -wholename -regex -iregex -regextype -type -size -maxdepth -mindepth -mtime -mmin -ctime -cmin
		-newer -newermt -perm -user -group -printf`
	findChanges = "-delete -fprint -fprint0 -fprintf -fls -ok -okdir -files0-from"
)

func glanceAtFind(args []string) glance {
	g := glance{looks: true, sure: true}
	like := sight{role: listsNames, deep: true, follows: slices.Contains(args, "-L") || slices.Contains(args, "-follow")}
	for len(args) > 0 && strings.IndexAny(args[0], "-(!") != 0 {
		g.see(like, args[0])
		args = args[1:]
	}
	if len(g.sights) == 0 {
		g.see(like, ".")
	}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case among(findFlags, arg):
		case among(findValued, arg):
			i++
		case among(findChanges, arg):
			return glance{}
		case arg == "-exec" || arg == "-execdir":
			length := slices.IndexFunc(args[i+1:], func(word string) bool { return word == ";" || word == "+" })
			if length < 0 {
				return glance{}
			}
			g = g.running(filled(args[i+1:i+1+length], "{}"))
			i += length + 1
		default:
			g.sure = false
			g.see(like, arg) // After -L the folders are still to come.
		}
	}
	return g
}

func glanceAtXargs(args []string) glance {
	const options = "-0rtx -ILPdns= --null --no-run-if-empty --max-args= --max-procs= --delimiter="
	var a arguments
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if wantsValue := a.add(options, args[0]); wantsValue && len(args) > 1 {
			args = args[1:]
			a.options[len(a.options)-1].value = args[0]
		}
		args = args[1:]
	}
	g := glance{looks: !a.unknown}
	if marks := a.values("-I"); len(marks) > 0 {
		return g.running(filled(args, marks[0]))
	}
	if len(args) == 0 {
		return g
	}
	return g.running(append(slices.Clone(args), rule.Unknown))
}

// filled marks where find or xargs puts a name into a command.
func filled(words []string, mark string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, mark, rule.Unknown)
	}
	return words
}

// running adds a command that this one runs.
func (g glance) running(words []string) glance {
	var inner glance
	if len(words) > 0 && words[0] != "xargs" && words[0] != "find" { // A long chain of them would be costly.
		inner = glanceAt(words)
	}
	return glance{looks: g.looks && inner.looks, sights: append(g.sights, inner.sights...), scripts: append(g.scripts, inner.scripts...)}
}
