package claude

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"agentls/internal/base/lazy"
	"agentls/internal/base/rule"
)

var (
	notInNames = lazy.Regexp(`[^a-z0-9*-]`)
	parameter  = lazy.Regexp(`^(command|description|timeout|run_in_background|dangerouslyDisableSandbox)\s*:`)
	tilde      = lazy.Regexp(`(^|\s)(~|\$HOME|\$\{HOME\})($|[/\s*])`)
	quoted     = lazy.Regexp(`\\.|"[^"]*"|'[^']*'`)
)

// wholeTools gives our rules for each tool of Claude Code's that is denied whole. Any other is tool(NAME).
var wholeTools = map[string][]string{
	"bash": {"shell(*)"}, "read": {"read(/**)"}, "edit": {"edit(/**)"}, "write": {"edit(/**)"},
	"webfetch": {"tool(fetch:*)", "tool(webfetch)"}, "skill": {"tool(skill:*)", "tool(skill)"},
	"agent": {"tool(task)", "tool(agent)"}, "task": {"tool(task)", "tool(agent)"},
}

var errNoCounterpart = errors.New("agentls has no rule like it; put what you mean into its permissions.deny")

// translate returns our deny rules for one of Claude Code's. With an error, they cover a part of it at most.
func (from source) translate(text string) (ours []string, err error) {
	tool, rest, scoped := strings.Cut(text, "(")
	tool = strings.ToLower(strings.TrimSpace(tool))
	specifier, closed := strings.CutSuffix(rest, ")")
	specifier = strings.TrimSpace(specifier)
	switch {
	case tool == "" || scoped && !closed || strings.ContainsAny(tool, " )"):
		return nil, errors.New("it is not of the form Tool or Tool(pattern); correct it")
	case specifier == "" || specifier == "*":
		ours, err = wholeTool(tool)
	default:
		ours, err = from.scoped(tool, specifier)
	}
	for _, each := range ours {
		if _, err := rule.Parse(each); err != nil {
			return nil, err
		}
	}
	return ours, err
}

func (from source) scoped(tool, specifier string) ([]string, error) {
	switch tool {
	case "read": // Claude Code does not write what it may not read.
		return from.paths(specifier, rule.Read, rule.Edit)
	case "glob", "grep", "ls":
		return from.paths(specifier, rule.Read)
	case "edit", "write", "multiedit", "notebookedit":
		return from.paths(specifier, rule.Edit)
	case "bash", "powershell":
		return commands(specifier, from.place.Home)
	case "webfetch":
		return hosts(specifier)
	case "skill":
		name := strings.Fields(strings.TrimSuffix(strings.TrimPrefix(specifier, "skill:"), ":*") + " *")[0]
		return []string{"tool(skill:" + strings.TrimPrefix(name, "/") + ")"}, nil
	}
	if strings.HasPrefix(tool, "mcp__") { // We do not judge a tool's arguments.
		return wholeTool(tool)
	}
	return nil, errNoCounterpart
}

func wholeTool(name string) ([]string, error) {
	switch {
	case wholeTools[name] != nil:
		return wholeTools[name], nil
	case name == "glob" || name == "grep": // Ours count as reading, which the person has not denied.
		return nil, errNoCounterpart
	case strings.HasPrefix(name, "mcp__"):
		return mcpTools(name), nil
	}
	ours := []string{"tool(" + name + ")"}
	for _, known := range slices.Sorted(maps.Keys(wholeTools)) {
		if matches, _ := path.Match(name, known); matches {
			ours = append(ours, wholeTools[known]...)
		}
	}
	return ours, nil
}

func mcpTools(name string) []string {
	// The name of a tool that is too long for providers keeps this much.
	const maxName, kept = 64, 57
	name = notInNames().ReplaceAllString(name, "_")
	switch {
	case len(name) > maxName:
		return []string{"tool(" + name[:kept] + "*)"}
	case strings.HasSuffix(name, "*"):
		return []string{"tool(" + name + ")"}
	}
	// It may be a server's name, since that can hold "__" too.
	return []string{"tool(" + name + ")", "tool(" + name + "__*)"}
}

func hosts(specifier string) ([]string, error) {
	host, ok := strings.CutPrefix(specifier, "domain:")
	host = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(host)), ".")
	if ascii, err := idna.Punycode.ToASCII(host); err == nil {
		host = ascii
	}
	if !ok || host == "" || strings.ContainsAny(host, "/ ") {
		return nil, errors.New("it names no host; write it like WebFetch(domain:example.com)")
	}
	name := host
	if split, err := rule.SplitHost(host); err == nil { // A fetch is judged without its port.
		name = split.Name
	}
	fetch, connect := "tool(fetch:"+name+")", "net("+host+")"
	if _, err := rule.Parse(connect); err != nil {
		return []string{fetch}, errors.New("it holds for the fetch tool, " +
			"but for commands a host can only start with a wildcard; add net(HOST) rules")
	}
	return []string{fetch, connect}, nil
}

func commands(specifier, home string) ([]string, error) {
	prefix, isPrefix := strings.CutSuffix(specifier, ":*")
	if isPrefix {
		specifier = prefix + " *"
	}
	if parameter().MatchString(specifier) {
		return nil, errNoCounterpart
	}
	specifier = unquoteStars(specifier)
	// Commands are judged with the home folder in place of ~.
	literalHome := strings.ReplaceAll(rule.Quote([]string{home}), "$", "$$")
	expanded := tilde().ReplaceAllString(specifier, "${1}"+literalHome+"${3}")
	return slices.Compact([]string{"shell(" + specifier + ")", "shell(" + expanded + ")"}), nil
}

// unquoteStars takes each * out of its quotes, where for Claude Code it is still a wildcard.
func unquoteStars(pattern string) string {
	return quoted().ReplaceAllStringFunc(pattern, func(part string) string {
		if quote := part[:1]; quote != `\` {
			return strings.ReplaceAll(part, "*", quote+"*"+quote)
		}
		return part
	})
}
