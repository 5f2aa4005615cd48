package policy

import (
	"slices"
	"strings"

	"agentls/internal/base/rule"
)

// The parts of find's expression that only look, without and with a value, and those that change something.
const (
	findFlags = `( ) ! , -a -and -o -or -not -empty -executable -readable -writable
	-print -print0 -prune -quit -ls -true -false -depth -xdev`
	findValued = `-name -iname -path -ipath -wholename -regex -iregex -regextype -type -size -maxdepth -mindepth
	-mtime -mmin -ctime -cmin -newer -newermt -perm -user -group -printf`
	findChanges = "-delete -fprint -fprint0 -fprintf -fls -ok -okdir -files0-from"
)

func summarizeFind(args []string) summary {
	sum := summary{looks: true, sure: true}
	follows := slices.Contains(args, "-L") || slices.Contains(args, "-follow")
	like := subject{role: listsNames, deep: true, follows: follows}
	for len(args) > 0 && strings.IndexAny(args[0], "-(!") != 0 {
		sum.addSubjects(like, args[0])
		args = args[1:]
	}
	if len(sum.subjects) == 0 {
		sum.addSubjects(like, ".")
	}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case among(findFlags, arg):
		case among(findValued, arg):
			i++
		case among(findChanges, arg):
			return summary{}
		case arg == "-exec" || arg == "-execdir":
			length := slices.IndexFunc(args[i+1:], endsExec)
			if length < 0 {
				return summary{}
			}
			sum = sum.running(withUnknown(args[i+1:i+1+length], "{}"))
			i += length + 1
		default:
			sum.sure = false
			sum.addSubjects(like, arg) // After -L the folders are still to come.
		}
	}
	return sum
}

// endsExec tells whether a word ends the command after find's -exec.
func endsExec(word string) bool { return word == ";" || word == "+" }

func summarizeXargs(args []string) summary {
	const options = "-0rtx -ILPdns= --null --no-run-if-empty --max-args= --max-procs= --delimiter="
	var a arguments
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if wantsValue := a.add(options, args[0]); wantsValue && len(args) > 1 {
			args = args[1:]
			a.options[len(a.options)-1].value = args[0]
		}
		args = args[1:]
	}
	sum := summary{looks: !a.unknown}
	if marks := a.values("-I"); len(marks) > 0 {
		return sum.running(withUnknown(args, marks[0]))
	}
	if len(args) == 0 {
		return sum
	}
	return sum.running(append(slices.Clone(args), rule.Unknown))
}

// withUnknown marks where find or xargs puts a name into a command.
func withUnknown(words []string, mark string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, mark, rule.Unknown)
	}
	return words
}

// running adds a command that this one runs.
func (sum summary) running(words []string) summary {
	var inner summary
	if len(words) > 0 && words[0] != "xargs" && words[0] != "find" { // A long chain of them would be costly.
		inner = summarize(words)
	}
	return summary{
		looks:    sum.looks && inner.looks,
		subjects: append(sum.subjects, inner.subjects...),
		scripts:  append(sum.scripts, inner.scripts...),
	}
}
