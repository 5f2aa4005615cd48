package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/rule"
)

// A view is a command's summary for one of the folders that it may run in, with its globs expanded.
type view struct {
	summary
	dir string
}

// views returns a view for each folder that a command may run in.
func (j judge) views(c command, line effects) (views []view) {
	for _, dir := range c.dirs {
		e := expander{home: j.Home, dir: dir, env: j.Env, variables: line.variables}
		v := view{summary: c.summarize(&e), dir: dir}
		v.sure = v.sure && known(dir)
		views = append(views, v)
	}
	return views
}

// summarize expands a command's variables and globs first.
func (c command) summarize(e *expander) summary {
	plain := c.plain()
	if len(plain.args) == 0 || among("export local declare", plain.args[0]) {
		// A variable that is not in capitals means nothing to any program.
		exported := len(plain.args) > 0
		return summary{looks: all(plain.words(), func(word string) bool { return !steers(word, e, exported) })}
	}
	var sum summary
	if len(c.source) == len(c.args) {
		arguments := c.source[len(c.args)-len(plain.args)+1:]
		sum = summarizeFields(plain.args[0], e.fields(arguments), e)
	} else {
		sum = summarize(plain.args).unsure()
	}
	if len(plain.assignments) > 0 { // What it names is still read.
		sum.looks, sum.sure = false, false
	}
	return sum
}

// steers tells whether an assignment could change what the line's commands do.
func steers(assignment string, e *expander, exported bool) bool {
	name, _, _ := strings.Cut(assignment, "=")
	if name == strings.ToLower(name) && !strings.HasPrefix(name, "-") || quietAssignment(assignment) {
		return false
	}
	return exported || among("PATH HOME IFS CDPATH PWD GLOBIGNORE", name) || e.env.Get(name) != ""
}

func summarizeFields(name string, fields []field, e *expander) summary {
	if name == "cd" && len(fields) == 0 {
		fields = []field{quoted(e.home)}
	}
	words := []string{name}
	for _, f := range fields {
		words = append(words, f.text)
	}
	sum := summarize(words)
	sum.sure = sum.sure && !e.guessed && (name != "cd" || e.env.Get("CDPATH") == "")
	for _, f := range fields {
		if sum.looks && f.isGlob() && known(f.text) {
			sum.expand(f, e.dir, name)
		}
	}
	return sum
}

// expand adds what a glob matches. A match that is an option, or that pushes
// a word into another's place, changes what the command means.
func (sum *summary) expand(f field, dir, program string) {
	if dir == "" { // There is no folder to look in.
		sum.sure = sum.sure && strings.IndexAny(f.text, "*?[-") != 0 && programs[program].accepts == nil
		return
	}
	sum.globbed = true
	matches := glob(dir, f.pattern)
	like, operand := subject{role: readsContent}, false
	isTheGlob := func(s subject) bool { return s.name == f.text || s.name == under(".", f.text) }
	if i := slices.IndexFunc(sum.subjects, isTheGlob); i >= 0 {
		like = sum.subjects[i]
		operand = !strings.Contains(f.text, "**") && programs[program].accepts == nil && program != "cd"
	}
	if like.role == printsText {
		like.role = listsNames
	}
	sum.addSubjects(like, matches...)
	harmless := func(name string) bool { return operand && known(name) && strings.IndexAny(name, "-(!") != 0 }
	sum.sure = sum.sure && all(matches, harmless) && !strings.Contains(f.text, "**")
}

// inputViews returns the views of a redirection from a file.
func (j judge) inputViews(in input, line effects) []view {
	cat := command{args: []string{"cat", "--", rule.Unknown}, dirs: in.dirs}
	cat.source = []*syntax.Word{nil, {Parts: []syntax.WordPart{&syntax.Lit{Value: "--"}}}, in.word}
	return j.views(cat, line)
}

// maxScripts bounds how deep shells may run one another in a line that looks.
const maxScripts = 3

// lookingViews returns all the views of a line, if it seems only to look.
func (j judge) lookingViews(line effects, depth int) (views []view, looks bool) {
	if line.opaque || len(line.writes) > 0 || depth > maxScripts {
		return nil, false
	}
	for _, c := range line.commands {
		if !c.wrapped && !c.inner {
			views = append(views, j.views(c, line)...)
		}
	}
	for _, in := range line.inputs {
		views = append(views, j.inputViews(in, line)...)
	}
	for _, v := range slices.Clone(views) {
		if !v.looks {
			return nil, false
		}
		for _, script := range v.scripts {
			inner, looks := j.lookingViews(scan(script, v.dir, j.Home), depth+1)
			if !looks {
				return nil, false
			}
			views = append(views, inner...)
		}
	}
	return views, true
}

// OnlyReads reports whether a command line is sure to change no file. That says nothing of whether it may run.
func OnlyReads(line string) bool {
	effects := scan(line, "", "")
	return effects.unknown == "" && len(effects.writes) == 0 && all(effects.commands, func(c command) bool {
		if c.inner { // Its outer command decides.
			return true
		}
		plain := c.plain()
		inert := len(plain.assignments) == 0 && len(plain.args) > 0 && programs[plain.args[0]].inert
		return inert || c.summarize(&expander{}).sure
	})
}
