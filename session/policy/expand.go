package policy

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/environ"
	"agentls/internal/base/rule"
)

// Limits on what one word may become, and on the bytes of variables that are read for one command.
const (
	maxFields = 64
	maxValues = 8 << 10
)

// A field is a word after expansion, with rule.Unknown for what cannot be told.
type field struct {
	text string
	// pattern is the text as a glob, in which what was quoted is escaped.
	pattern string
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func quoted(text string) field { return field{text, globEscaper.Replace(text)} }

func (f field) isGlob() bool {
	return f.text != "[" && f.pattern != quoted(f.text).pattern && strings.ContainsAny(f.text, "*?[")
}

// An expander tells what words may become. A variable stands for every value that the line gives it.
type expander struct {
	home, dir string
	env       environ.Env
	variables map[string][]*syntax.Word
	// guessed is set once a word has relied on a variable.
	guessed bool
	// spent counts towards maxValues.
	spent int
}

func (e *expander) fields(words []*syntax.Word) (fields []field) {
	for _, word := range words {
		split := *word // SplitBraces changes its argument.
		syntax.SplitBraces(&split)
		limit := len(fields) + maxFields
		for word, err := range expand.BracesSeq(&expand.Config{}, &split) {
			if err != nil || len(fields) >= limit {
				fields = append(fields, quoted(rule.Unknown))
				break
			}
			fields = append(fields, e.word(word.Parts)...)
		}
	}
	return fields
}

func (e *expander) word(parts []syntax.WordPart) []field {
	fields := e.parts(parts, false)
	first := slices.IndexFunc(parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return !ok || lit.Value != ""
	})
	if first < 0 {
		return nil
	}
	if lit, ok := parts[first].(*syntax.Lit); !ok || !strings.HasPrefix(lit.Value, "~") {
		return fields
	}
	for i, f := range fields {
		if f.text != "~" && !strings.HasPrefix(f.text, "~/") {
			e.guessed = true
			f = quoted("~/" + rule.Unknown) // Somebody's home folder.
		}
		fields[i] = field{e.home + f.text[1:], quoted(e.home).pattern + f.pattern[1:]}
	}
	return fields
}

func (e *expander) parts(parts []syntax.WordPart, inQuotes bool) []field {
	fields := []field{{}}
	for _, part := range parts {
		var longer []field
		for _, end := range e.part(part, inQuotes) {
			for _, start := range fields {
				longer = append(longer, field{start.text + end.text, start.pattern + end.pattern})
			}
		}
		fields = longer
		if len(fields) > maxFields || len(fields) == 0 || len(fields[0].text) > maxLine {
			return []field{quoted(rule.Unknown)}
		}
	}
	return fields
}

func (e *expander) part(part syntax.WordPart, inQuotes bool) []field {
	switch part := part.(type) {
	case *syntax.Lit:
		if !inQuotes {
			return []field{{unescape(part.Value, false), part.Value}}
		}
	case *syntax.DblQuoted:
		return e.parts(part.Parts, true)
	case *syntax.ParamExp:
		if part.Param != nil && part.Exp == nil && part.Repl == nil && !part.Length {
			return e.variable(part.Param.Value)
		}
	case *syntax.ProcSubst:
		return []field{quoted(os.DevNull)} // Its commands are judged on their own.
	}
	return []field{quoted(unquote([]syntax.WordPart{part}, inQuotes))}
}

func (e *expander) variable(name string) []field {
	if name == "?" {
		return []field{quoted("0")}
	}
	e.guessed = true
	values := e.variables[name]
	switch {
	case len(values) > 0:
		for _, value := range values[:min(len(values), maxFields)] {
			e.spent += 32 + int(value.End().Offset()-value.Pos().Offset())
		}
		if e.spent < maxValues && len(values) <= maxFields {
			return e.fields(values)
		}
	case name == "HOME":
		return []field{quoted(e.home)}
	case name == "PWD":
		return []field{quoted(e.dir)}
	case e.env.Get(name) != "":
		return []field{quoted(e.env.Get(name))}
	}
	return []field{quoted(rule.Unknown)}
}
