package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/rule"
)

// A view is the glance at a command in one of the folders that it may run in, with its globs expanded.
type view struct {
	glance
	dir string
}

// views returns a view for each folder that a command may run in.
func (j judge) views(c command, line effects) (views []view) {
	for _, dir := range c.dirs {
		e := expander{home: j.Home, dir: dir, env: j.Env, variables: line.variables}
		v := view{glance: c.glance(&e), dir: dir}
		v.sure = v.sure && known(dir)
		views = append(views, v)
	}
	return views
}

// glance looks at a command as the line has it.
func (c command) glance(e *expander) glance {
	plain := c.plain()
	if len(plain.args) == 0 || among("export local declare", plain.args[0]) {
		// A variable that is not in capitals means nothing to any program.
		return glance{looks: all(plain.words(), func(word string) bool { return !steers(word, e, len(plain.args) > 0) })}
	}
	var g glance
	if len(c.source) == len(c.args) {
		g = glanceAtFields(plain.args[0], e.fields(c.source[len(c.args)-len(plain.args)+1:]), e)
	} else {
		g = glanceAt(plain.args).unsure()
	}
	if len(plain.assignments) > 0 { // What it names is still read.
		g.looks, g.sure = false, false
	}
	return g
}

// steers tells whether an assignment could change what the line's commands do.
func steers(assignment string, e *expander, exported bool) bool {
	name, _, _ := strings.Cut(assignment, "=")
	if name == strings.ToLower(name) && !strings.HasPrefix(name, "-") || quietAssignment(assignment) {
		return false
	}
	return exported || among("PATH HOME IFS CDPATH PWD GLOBIGNORE", name) || e.env.Get(name) != ""
}

func glanceAtFields(name string, fields []field, e *expander) glance {
	if name == "cd" && len(fields) == 0 {
		fields = []field{quoted(e.home)}
	}
	words := []string{name}
	for _, f := range fields {
		words = append(words, f.text)
	}
	g := glanceAt(words)
	g.sure = g.sure && !e.guessed && (name != "cd" || e.env.Get("CDPATH") == "")
	for _, f := range fields {
		if g.looks && f.isGlob() && known(f.text) {
			g.expand(f, e.dir, name)
		}
	}
	return g
}

// expand adds what a glob matches. A match that is an option, or that pushes a word into another's place, changes what the command means.
func (g *glance) expand(f field, dir, program string) {
	if dir == "" { // There is no folder to look in.
		g.sure = g.sure && strings.IndexAny(f.text, "*?[-") != 0 && programs[program].accepts == nil
		return
	}
	g.globbed = true
	matches := glob(dir, f.pattern)
	like, operand := sight{role: readsContent}, false
	if i := slices.IndexFunc(g.sights, func(s sight) bool { return s.name == f.text || s.name == under(".", f.text) }); i >= 0 {
		like, operand = g.sights[i], !strings.Contains(f.text, "**") && programs[program].accepts == nil && program != "cd"
	}
	if like.role == printsText {
		like.role = listsNames
	}
	g.see(like, matches...)
	harmless := func(name string) bool { return operand && known(name) && strings.IndexAny(name, "-(!") != 0 }
	g.sure = g.sure && all(matches, harmless) && !strings.Contains(f.text, "**")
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
		return inert || c.glance(&expander{}).sure
	})
}
