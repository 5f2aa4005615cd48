package main

import "slices"

// protocol is the wire's definition, in source order.
type protocol struct {
	types     []*definition
	constants []constant
	methods   []method
}

// definition is an object if it has fields, and an enum if it has values.
type definition struct {
	name, doc string
	fields    []field
	values    []constant
}

type field struct {
	name, doc string
	typ       ref
	optional  bool
	// embedded stands for the fields of typ.
	embedded bool
}

type constant struct {
	name, doc string
	// literal is a quoted string or a number, as Go, JSON, TypeScript and Lua all write it.
	literal string
}

type method struct {
	kind, name, doc string
	params          ref
	result          *ref // Nil for a notification.
}

// methodKind is a generic type that declares methods.
type methodKind struct{ name, doc string }

var methodKinds = []methodKind{
	{"Request", "The methods that a client calls."},
	{"Notification", "The messages from a client that have no answer."},
	{"ServerRequest", "The methods that the server calls."},
	{"ServerNotification", "The messages from the server that have no answer."},
}

// ref is a use of a type.
type ref struct {
	// name is a definition's, or one of JSON Schema's types.
	name string
	// element is set for an array.
	element *ref
}

func (p *protocol) lookup(name string) *definition {
	if i := slices.IndexFunc(p.types, func(d *definition) bool { return d.name == name }); i >= 0 {
		return p.types[i]
	}
	return nil
}

// fieldsOf returns an object's fields with the embedded ones spelt out.
func (p *protocol) fieldsOf(d *definition) (fields []field) {
	for _, f := range d.fields {
		if f.embedded {
			fields = append(fields, p.fieldsOf(p.lookup(f.typ.name))...)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

func (p *protocol) methodsOf(kind methodKind) []method {
	return slices.DeleteFunc(slices.Clone(p.methods), func(m method) bool { return m.kind != kind.name })
}
