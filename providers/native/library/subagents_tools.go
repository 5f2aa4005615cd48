package library

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"agentls/internal/base/lazy"
	"agentls/internal/base/rule"
)

// Toolset is the tools that a subagent may use. Its zero value has all.
type Toolset struct {
	// Commands, unless it is nil, holds the rules for the only commands that it may run beside those that just look.
	Commands []string
	// Lacking are the entries of the file that stand for nothing here.
	Lacking []string
	// Widened are the entries whose pattern has no effect, so that they stand for the whole tool.
	Widened []string

	// These are patterns of our names. If only is nil, it has every tool that without does not match.
	only, without []string
}

// Has reports whether the subagent may use a tool.
func (t Toolset) Has(tool string) bool {
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, strings.ToLower(tool)) // A bad pattern matches nothing.
		return matched
	}
	return (t.only == nil || slices.ContainsFunc(t.only, matches)) && !slices.ContainsFunc(t.without, matches)
}

// String describes the tools to a person or a model, or is "" if it has all.
func (t Toolset) String() string {
	// These two come with edit and shell.
	isImplied := func(name string) bool { return name == "apply_patch" || name == "job" }
	names := slices.DeleteFunc(slices.Clone(t.only), func(name string) bool { return isImplied(name) || !t.Has(name) })
	text := cmp.Or(strings.Join(names, ", "), "no tools")
	if t.only == nil {
		names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(t.without))), isImplied)
		if len(names) == 0 {
			return ""
		}
		text = "all tools but " + strings.Join(names, ", ")
	}
	if t.Commands != nil && t.Has("shell") {
		text += "; commands: " + strings.Join(append([]string{"those that only look"}, t.Commands...), ", ")
	}
	return text
}

// WithoutEdits returns the toolset less the tools that edit files.
func (t Toolset) WithoutEdits() Toolset {
	t.without = slices.Concat(t.without, ourTools("edit"), ourTools("write"))
	return t
}

// readOnly takes away all that can change something. A server's own word that its tool only reads is not enough.
func (t Toolset) readOnly() Toolset {
	t = t.WithoutEdits()
	t.without, t.Commands = append(t.without, "mcp__*"), []string{}
	return t
}

// toolEntry finds a name, with its pattern if it has one. People part entries with commas or with spaces.
var toolEntry = lazy.Regexp(`[^\s,()\[\]"']+(?:\((?:[^()]|\([^()]*\))*\))?`)

func toolEntries(header Header, keys ...string) (entries []string) {
	for _, key := range keys {
		entries = append(entries, toolEntry().FindAllString(strings.Join(header.List(key), ","), -1)...)
	}
	return slices.DeleteFunc(entries, func(entry string) bool { return entry == "-" })
}

func toolsetOf(header Header, of program) (t Toolset) {
	_, isListed := header["tools"]
	entries := toolEntries(header, "tools")
	if switches, isTable := header["tools"].(map[string]any); isTable { // As in "write: false".
		entries = nil
		for _, name := range slices.Sorted(maps.Keys(switches)) {
			if switches[name] == false {
				t.without = append(t.without, ourTools(name)...)
			} else {
				entries = append(entries, name)
			}
		}
		isListed = len(entries) > 0
	}
	isAll := func(entry string) bool { return entry == "*" || strings.EqualFold(entry, "all") }
	if isListed && !slices.ContainsFunc(entries, isAll) {
		t.only, t.Commands = []string{}, []string{}
		for _, entry := range entries {
			t.allow(entry, of)
		}
	}
	for _, entry := range toolEntries(header, "disallowedtools", "disallowed-tools", "disallowed_tools") {
		name, _, hasPattern := strings.Cut(entry, "(")
		t.without = append(t.without, ourTools(name)...)
		if hasPattern { // Claude Code takes the whole tool away too.
			t.Widened = append(t.Widened, entry)
		}
	}
	if !t.Has("shell") { // A skill's lines are commands too.
		t.Commands = []string{}
	}
	return t
}

func (t *Toolset) allow(entry string, of program) {
	name, pattern, _ := strings.Cut(strings.TrimSuffix(entry, ")"), "(")
	names := ourTools(name)
	if of == copilot && slices.Contains(names, "edit") { // Its one tool also creates files.
		names = append(names, "write")
	}
	switch pattern = cmp.Or(strings.TrimSpace(pattern), "*"); {
	case len(names) == 0:
		t.Lacking = append(t.Lacking, entry)
	case names[0] == "shell" && pattern == "*":
		t.Commands = nil
	case names[0] == "shell":
		t.allowCommands(name, pattern)
	case pattern != "*":
		t.Widened = append(t.Widened, entry)
	}
	for _, name := range names {
		if !slices.Contains(t.only, name) {
			t.only = append(t.only, name)
		}
	}
}

// allowCommands takes a pattern such as "git:*", or several with commas between them.
func (t *Toolset) allowCommands(tool, patterns string) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		ours := strings.TrimSpace(pattern)
		if prefix, isPrefix := strings.CutSuffix(ours, ":*"); isPrefix {
			ours = prefix + " *"
		}
		if parsed, err := rule.Parse("shell(" + ours + ")"); err != nil {
			t.Lacking = append(t.Lacking, tool+"("+pattern+")")
		} else if t.Commands != nil {
			t.Commands = append(t.Commands, parsed.String())
		}
	}
}

// ourTools returns the patterns of our names for a tool of Claude Code's, Copilot's or ours.
func ourTools(name string) []string {
	name = strings.ToLower(name)
	if strings.HasPrefix(name, "mcp__") {
		return mcpTools(name)
	}
	// Copilot writes SET/TOOL for its own tools, and SERVER/TOOL for those of MCP.
	if set, tool, inSet := strings.Cut(name, "/"); inSet {
		switch {
		case !slices.Contains(strings.Fields("read edit search execute web vscode agent runcommands"), set):
			return mcpTools("mcp__" + set + "__" + tool)
		case tool == "*":
			name = set
		default:
			name = tool
		}
	}
	for _, row := range [][2]string{
		{"read", "read view readfile notebookread"},
		{"grep", "grep textsearch"},
		{"glob", "glob ls filesearch listdirectory"},
		{"grep glob", "search"},
		{"read grep glob", "codebase"},
		{"write", "write create createfile"},
		{"edit apply_patch", "edit multiedit editfiles apply_patch"},
		{"shell job", "shell bash powershell execute runcommands runinterminal"},
		{"job", "job bashoutput killshell killbash taskoutput taskstop getterminaloutput"},
		{"fetch", "fetch webfetch web"},
		{"diagnostics", "diagnostics problems"},
		{"lookup", "lookup usages"},
		{"diagnostics lookup", "lsp"},
		{"request_user_input", "request_user_input askuserquestion askquestions"},
		{"skill", "skill"},
	} {
		if slices.Contains(strings.Fields(row[1]), name) {
			return strings.Fields(row[0])
		}
	}
	return nil
}

// mcpTools takes the name of a tool, of a whole server, or a pattern.
func mcpTools(name string) []string {
	if name = rule.ToolPattern(name); strings.Count(name, "__") == 1 && !strings.HasSuffix(name, "*") {
		return []string{name + "__*"}
	}
	return []string{name}
}
