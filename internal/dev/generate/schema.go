package main

import (
	"encoding/json"
	"strings"
)

type object = map[string]any

// schema returns a JSON Schema whose $defs are the types. The methods, for which
// JSON Schema has no keyword, are in x-requests and its siblings.
func (p *protocol) schema() (string, error) {
	definitions := object{}
	for _, d := range p.types {
		definitions[d.name] = described(p.definitionSchema(d), d.doc)
	}
	root := object{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "$comment": notice,
		"title": "The agentls protocol", "$defs": definitions,
	}
	for _, k := range methodKinds {
		methods := object{}
		for _, m := range p.methodsOf(k) {
			entry := described(object{"params": p.refSchema(m.params)}, m.doc)
			if m.result != nil {
				entry["result"] = p.refSchema(*m.result)
			}
			methods[m.name] = entry
		}
		if len(methods) > 0 {
			root["x-"+strings.ToLower(k.name[:1])+k.name[1:]+"s"] = methods
		}
	}
	text, err := json.MarshalIndent(root, "", "  ")
	return string(text) + "\n", err
}

func (p *protocol) definitionSchema(d *definition) object {
	if len(d.values) > 0 {
		var values []json.RawMessage
		for _, value := range d.values {
			values = append(values, json.RawMessage(value.literal))
		}
		return object{"type": "string", "enum": values}
	}
	properties, required := object{}, []string{}
	for _, f := range p.fieldsOf(d) {
		properties[f.name] = described(p.refSchema(f.typ), f.doc)
		if !f.optional {
			required = append(required, f.name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}

func (p *protocol) refSchema(r ref) object {
	switch {
	case r.element != nil:
		return object{"type": "array", "items": p.refSchema(*r.element)}
	case p.lookup(r.name) != nil:
		return object{"$ref": "#/$defs/" + r.name}
	case r.name == "unknown":
		return object{}
	}
	return object{"type": r.name}
}

func described(schema object, doc string) object {
	if doc != "" {
		schema["description"] = doc
	}
	return schema
}
