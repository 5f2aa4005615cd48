package main

import (
	"cmp"
	"fmt"
	"strings"
)

// source is a file that is being written.
type source struct{ strings.Builder }

func (s *source) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

// comment writes doc in a format that has one verb, unless it is empty.
func (s *source) comment(format, doc string) {
	if doc != "" {
		s.line(format, doc)
	}
}

func (s *source) jsDoc(indent, doc string) {
	s.comment(indent+"/** %s */", strings.ReplaceAll(doc, "*/", `*\/`))
}

func (p *protocol) typeScript() string {
	var s source
	s.line("// %s\n", notice)
	for _, c := range p.constants {
		s.jsDoc("", c.doc)
		s.line("export const %s = %s;", c.name, c.literal)
	}
	for _, d := range p.types {
		s.line("")
		s.jsDoc("", d.doc)
		if len(d.values) > 0 {
			s.tsEnum(d)
			continue
		}
		s.line("export interface %s {", d.name)
		for _, f := range p.fieldsOf(d) {
			s.jsDoc("  ", f.doc)
			s.line("  %s: %s;", f.declared(), tsType(f.typ))
		}
		s.line("}")
	}
	for _, k := range methodKinds {
		s.tsMethods(k.name+"s", k.doc, p.methodsOf(k))
	}
	return s.String()
}

func (s *source) tsEnum(d *definition) {
	s.line("export type %s =", d.name)
	for i, value := range d.values {
		s.jsDoc("  ", value.doc)
		if i < len(d.values)-1 {
			s.line("  | %s", value.literal)
		} else {
			s.line("  | %s;", value.literal)
		}
	}
}

func (s *source) tsMethods(table, doc string, methods []method) {
	if len(methods) == 0 {
		return
	}
	s.line("\n/** %s */\nexport interface %s {", doc, table)
	for _, m := range methods {
		s.jsDoc("  ", m.doc)
		if m.result != nil {
			s.line("  %q: { params: %s; result: %s };", m.name, tsType(m.params), tsType(*m.result))
		} else {
			s.line("  %q: { params: %s };", m.name, tsType(m.params))
		}
	}
	s.line("}")
}

// declared returns the field's name as TypeScript and LuaCATS both declare it.
func (f field) declared() string {
	if f.optional {
		return f.name + "?"
	}
	return f.name
}

func tsType(r ref) string {
	if r.element != nil {
		return tsType(*r.element) + "[]"
	}
	return cmp.Or(map[string]string{"integer": "number", "object": "Record<string, never>"}[r.name], r.name)
}
