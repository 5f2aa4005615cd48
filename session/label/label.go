// Package label names tool calls for people. Models, rules and hooks keep the tools' own names.
package label

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"agentls/session/state"
)

// byName has the calls that neither their kind nor their name describes. Hosted agents' are among them.
var byName = map[string]string{
	"update_plan":                    "Plan",
	"todowrite":                      "Plan",
	"write_todos":                    "Plan",
	"task":                           "Subagent",
	"agent":                          "Subagent",
	"skill":                          "Skill",
	"webfetch":                       "Fetch",
	"websearch":                      "Search",
	"diagnostics":                    "Check",
	"lookup":                         "Look up",
	"check":                          "Check",
	"delete":                         "Delete",
	"move":                           "Move",
	"run_command_in_current_shell":   "Propose",
	"create_workspace":               "Open",
	"delegate_task_in_new_workspace": "Delegate",
	"llama-server":                   "Start",
	"mcp":                            "MCP",
	"other":                          "Use",
	"tool":                           "Use",
}

var byKind = map[state.ToolKind]string{
	state.ToolRead:     "Read",
	state.ToolSearch:   "Search",
	state.ToolEdit:     "Edit",
	state.ToolCommand:  "Run",
	state.ToolQuestion: "Ask",
}

// Of returns the words that stand before a call's title.
func Of(tool state.Tool) string {
	if rest, isMCP := strings.CutPrefix(tool.Name, "mcp__"); isMCP {
		return words(strings.Replace(rest, "__", ": ", 1))
	}
	if tool.Kind == state.ToolEdit && tool.Name == "lookup" {
		return "Rename"
	}
	if tool.Kind == state.ToolEdit && len(tool.Diffs) == 1 {
		switch diff := tool.Diffs[0]; {
		case diff.Created:
			return "Create"
		case diff.Deleted:
			return "Delete"
		}
	}
	return cmp.Or(byName[strings.ToLower(tool.Name)], byKind[tool.Kind], capital(words(tool.Name)))
}

// Trim returns the title of a hosted agent's call without what its label says already, as in "Fetch URL".
func Trim(tool state.Tool) string {
	if tool.Title == tool.Name {
		return ""
	}
	return strings.TrimPrefix(tool.Title, Of(tool)+" ")
}

// Arguments returns a JSON object as a title, such as "(repo: shop, draft: true)".
func Arguments(object string) string {
	var fields []string
	for name, value := range gjson.Parse(object).ForEach {
		fields = append(fields, name.String()+": "+strings.Join(strings.Fields(value.String()), " "))
	}
	if len(fields) == 0 {
		return ""
	}
	return "(" + strings.Join(fields, ", ") + ")"
}

func words(name string) string { return strings.ReplaceAll(name, "_", " ") }

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
