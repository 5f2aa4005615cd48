// Package loose turns a tool call as a model wrote it into the call that it meant. Models bring the names
// and habits of the agents that they were trained in, and servers garble types. Whatever has one meaning is
// mended. The rest is refused with its cause, since a guess could change the wrong thing.
package loose

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Tool is what a call must fit.
type Tool struct {
	Name   string
	Schema json.RawMessage
	// Own tells that it is one of agentls's tools. Of any other, only the schema is known.
	Own bool
}

// Call is a tool's name with its arguments in JSON.
type Call struct{ Name, Arguments string }

// ErrNotAnObject is the error for arguments that cannot be read at all.
var ErrNotAnObject = errors.New("the arguments were not a valid JSON object")

// Mend returns a call in the names and types of its tool's schema. A call that is right, or whose tool is
// unknown, stays as it is. The arguments that it returns are a JSON object even with an error.
func Mend(tools []Tool, call Call) (Call, error) {
	text, ok := repair(call.Arguments)
	if !ok || text[0] != '{' {
		return Call{call.Name, "{}"}, ErrNotAnObject
	}
	call.Arguments = string(text)
	args := parseObject(text)
	before := args.encode()
	tool, err := route(tools, call.Name, args)
	if tool == nil || err != nil {
		return call, err
	}
	shape := parseSchema(tool.Schema)
	args = unwrap(args, shape)
	if err := (fitter{tool: *tool, calledAs: call.Name}).object(args, shape, tool.Name); err != nil {
		return Call{tool.Name, call.Arguments}, err
	}
	call.Name = tool.Name
	if after := args.encode(); string(after) != string(before) {
		call.Arguments = string(after)
	}
	return call, nil
}

// route returns the tool that a call is meant for, or nil. It may change the arguments to suit it.
func route(tools []Tool, name string, args *object) (*Tool, error) {
	tool := only(tools, func(t Tool) bool { return t.Name == name })
	name = bare(name)
	if tool == nil {
		tool = only(tools, func(t Tool) bool { return fold(t.Name) == fold(name) })
	}
	if tool != nil {
		return tool, nil
	}
	ours, err := ourTool(name, args)
	return only(tools, func(t Tool) bool { return t.Own && t.Name == ours }), err
}

func only(tools []Tool, matches func(Tool) bool) *Tool {
	i := slices.IndexFunc(tools, matches)
	if i < 0 || slices.ContainsFunc(tools[i+1:], matches) {
		return nil
	}
	return &tools[i]
}

// bare drops what a chat template has left around a name, as in functions.read:0 or read<|channel|>commentary.
func bare(name string) string {
	name, _, _ = strings.Cut(strings.TrimSpace(name), "<|")
	for _, prefix := range []string{"functions.", "function.", "tools.", "default_api.", "default_api:"} {
		name = strings.TrimPrefix(name, prefix)
	}
	if head, index, ok := strings.Cut(name, ":"); ok && strings.Trim(index, "0123456789") == "" {
		return head
	}
	return name
}

// unwrap takes the arguments out of an envelope such as {"arguments": {…}}.
func unwrap(args *object, shape *schema) *object {
	if len(args.fields) != 1 {
		return args
	}
	outer := args.fields[0]
	if shape.Properties[outer.name] != nil || !among(outer.name, "arguments args parameters params input") {
		return args
	}
	if inner, ok := repair(string(outer.value)); ok && inner[0] == '{' && len(shape.Properties) > 0 {
		return parseObject(inner)
	}
	return args
}

// fold makes file_path, filePath and FilePath one name. A flag stays as it is, since -l is not -L.
func fold(name string) string {
	if strings.HasPrefix(name, "-") {
		return name
	}
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// among reports whether a name is one of those in a list with spaces between them.
func among(name, list string) bool {
	name = fold(name)
	return slices.ContainsFunc(strings.Fields(list), func(other string) bool { return fold(other) == name })
}
