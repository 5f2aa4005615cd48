package loose

import (
	"encoding/json"
	"slices"
	"strings"

	"agentls/internal/base/lazy"
)

var (
	// callSyntax matches the start of a call in the forms that chat templates use, which a server has failed to parse.
	// A tag that is only mentioned has nothing of a call after it.
	callSyntax = lazy.Regexp(`(?m)` + strings.Join([]string{
		`<function(=| name=)"?[\w.-]+"?>\s*(<parameter|</function>|\{)`,
		`<(\w+:)?(tool_call|tool_calls|function_call|tool_use)>\s*` +
			`([{\[]|<(function|invoke|name|tool_name)|\w+\s*<arg_key>)`,
		`<(\w+:|｜DSML｜)?invoke name="[^"]+">\s*<`,
		`\[TOOL_CALLS\]\s*(\[|\w+(\[ARGS\]|\{))`,
		`<[|｜]tool[_▁]calls?([_▁]section)?[_▁]begin[|｜]>\s*(<|functions?)`,
		`<\|python_tag\|>\s*\{`,
		`<\|tool_call>\s*call:`,
		`to=functions\.\w+[^\n{]*\s*\{`,
		`^\*\*\* Begin Patch\s+\*\*\* \w+ File:`,
		`^<(write_to_file|replace_in_file|read_file|execute_command)>\s*<(path|command)>`,
	}, "|"))
	inlineCode = lazy.Regexp("``[^\n]*?``|`[^`\n]*`")
	soleFence  = lazy.Regexp("(?s)^```(\\w*)[ \r]*\n(.*)\n```$")
)

// IsWritten reports whether a reply's text is an attempt at a call. One that quotes a call is not.
func IsWritten(tools []Tool, text string) bool {
	text = strings.TrimSpace(text)
	// Some models put a call in a fence and say nothing else.
	if fence := soleFence().FindStringSubmatch(text); fence != nil {
		at := callSyntax().FindStringIndex(strings.TrimSpace(fence[2]))
		isCall := at != nil && at[0] == 0 || startsWithCall(tools, fence[2])
		if isCall || fence[1] == "tool_code" || fence[1] == "tool_call" {
			return true
		}
	}
	prose := unquoted(text)
	if callSyntax().MatchString(prose) {
		return true
	}
	for rest, more := prose, true; more; _, rest, more = strings.Cut(rest, "\n") {
		if startsWithCall(tools, rest) {
			return true
		}
	}
	return false
}

// startsWithCall tells whether a text starts with JSON such as {"name": "read", "arguments": {…}}.
func startsWithCall(tools []Tool, text string) bool {
	text = strings.TrimPrefix(text, "[")
	if !strings.HasPrefix(text, "{") {
		return false
	}
	var call struct {
		Name, Description            string
		Arguments, Parameters, Input json.RawMessage
	}
	// With a description it is a tool's definition.
	if json.NewDecoder(strings.NewReader(text)).Decode(&call) != nil || call.Description != "" {
		return false
	}
	tool, _ := route(tools, call.Name, &object{})
	return tool != nil && len(slices.Concat(call.Arguments, call.Parameters, call.Input)) > 0
}

// unquoted returns Markdown without its fenced code, inline code and block quotes.
func unquoted(text string) string {
	var prose strings.Builder
	var fence string
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		marks := trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`~"))]
		switch {
		case fence != "":
			if marks == trimmed && strings.HasPrefix(marks, fence) {
				fence = ""
			}
		case len(marks) >= 3 && !strings.Contains(trimmed[len(marks):], "`"):
			fence = marks
		case !strings.HasPrefix(trimmed, ">"):
			prose.WriteString(inlineCode().ReplaceAllString(line, "…"))
		}
	}
	return prose.String()
}
