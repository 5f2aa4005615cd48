package main

import (
	"cmp"
	"strings"
)

func (p *protocol) lua() string {
	var s source
	s.line("---@meta\n-- %s", notice)
	for _, d := range p.types {
		s.line("")
		s.comment("--- %s", d.doc)
		if len(d.values) > 0 {
			s.line("---@alias agentls.%s", d.name)
			for _, value := range d.values {
				s.line("---| %s%s", value.literal, luaRemark(value.doc))
			}
			continue
		}
		s.line("---@class agentls.%s", d.name)
		for _, f := range p.fieldsOf(d) {
			s.line("---@field %s %s%s", f.declared(), p.luaType(f.typ), luaRemark(f.doc))
		}
	}
	for _, k := range methodKinds {
		if methods := p.methodsOf(k); len(methods) > 0 {
			s.line("\n--- %s\n---@alias agentls.%s", k.doc, k.name)
			for _, m := range methods {
				s.line("---| %q%s", m.name, luaRemark(p.luaSignature(m)+" "+m.doc))
			}
		}
	}
	return s.String()
}

func (p *protocol) luaSignature(m method) string {
	if m.result == nil {
		return "(" + p.luaType(m.params) + ")"
	}
	return "(" + p.luaType(m.params) + " -> " + p.luaType(*m.result) + ")"
}

func luaRemark(doc string) string {
	if doc == "" {
		return ""
	}
	return " # " + strings.TrimSpace(doc)
}

func (p *protocol) luaType(r ref) string {
	switch {
	case r.element != nil:
		return p.luaType(*r.element) + "[]"
	case p.lookup(r.name) != nil:
		return "agentls." + r.name
	}
	return cmp.Or(map[string]string{"null": "nil", "object": "table"}[r.name], r.name)
}
