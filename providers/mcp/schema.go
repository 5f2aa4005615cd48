package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

type object = map[string]any

// portable returns a tool's schema in a form that every provider takes, since one that
// is refused fails each request. The server still checks a call against its own.
func portable(given any) ([]byte, aliases) {
	// Work on a copy, since sessions share the original. It was decoded from JSON, so nothing here fails.
	var schema object
	encoded, _ := json.Marshal(given)
	_ = json.Unmarshal(encoded, &schema)
	if schema == nil {
		schema = object{}
	}
	delete(schema, "$schema")
	if _, has := schema["properties"].(object); !has {
		schema["properties"] = object{}
	}
	schema["type"] = "object"
	flatten(schema)
	giveItems(schema)
	describePatterns(schema)
	renamed := alias(schema)
	encoded, _ = json.Marshal(schema)
	return encoded, renamed
}

// flatten moves the keywords that providers refuse at a schema's top into its description.
// The properties that they name become the schema's own.
func flatten(schema object) {
	properties := schema["properties"].(object)
	moved := object{}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "enum", "not"} {
		if schema[keyword] == nil {
			continue
		}
		moved[keyword] = schema[keyword]
		delete(schema, keyword)
		branches, _ := moved[keyword].([]any)
		for _, branch := range branches {
			fields, _ := branch.(object)
			named, _ := fields["properties"].(object)
			for name, property := range named {
				if earlier := properties[name]; earlier != nil && fmt.Sprint(earlier) != fmt.Sprint(property) {
					property = object{"anyOf": []any{earlier, property}}
				}
				properties[name] = property
			}
		}
	}
	if len(moved) > 0 {
		rules, _ := json.Marshal(moved)
		about, _ := schema["description"].(string)
		schema["description"] = about + "\nThe arguments must also fit " + shorten(string(rules), maxDescription)
	}
}

// giveItems has each array say what it holds, as OpenAI demands.
func giveItems(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			giveItems(child)
		}
	case object:
		types, _ := node["type"].([]any)
		if node["items"] == nil && slices.Contains(append(types, node["type"]), "array") {
			node["items"] = object{}
		}
		for _, child := range node {
			giveItems(child)
		}
	}
}

// describePatterns moves each pattern into its description, since every provider has a dialect of regular
// expressions, and refuses others.
func describePatterns(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			describePatterns(child)
		}
	case object:
		if pattern, ok := node["pattern"].(string); ok {
			about, _ := node["description"].(string)
			node["description"] = strings.TrimSpace(about + "\nMust match " + shorten(pattern, maxTitle))
			delete(node, "pattern")
		}
		for keyword, child := range node {
			switch keyword {
			case "default", "const", "enum", "examples": // These hold values.
			case "properties", "$defs", "definitions": // These hold schemas under any names.
				named, _ := child.(object)
				describePatterns(slices.Collect(maps.Values(named)))
			default:
				describePatterns(child)
			}
		}
	}
}
