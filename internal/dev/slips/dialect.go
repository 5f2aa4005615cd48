package slips

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentls/internal/dev/scripted"
)

// Dialect is one program's own names for its tools and their parameters.
type Dialect struct {
	// say translates a call, or returns nil if it cannot. A name that agentls does not offer is the slip, and stays.
	say func(scripted.Call) []scripted.Call
	// cannotRead tells that there is no tool for reading, and so no slip with one.
	cannotRead bool
}

// The dialects. Slips are written in the first.
var (
	Agentls  = Dialect{say: func(call scripted.Call) []scripted.Call { return []scripted.Call{call} }}
	Pi       = Dialect{say: toPi}
	Opencode = Dialect{say: toOpencode}
	Codex    = Dialect{say: toCodex, cannotRead: true}
)

// toPi always sends a list of edits.
func toPi(call scripted.Call) []scripted.Call {
	args := gjson.Parse(call.Arguments)
	switch {
	case call.Name == "edit" && args.Get("all").Exists():
		return nil
	case call.Name == "edit" && args.Get("old").Exists():
		edit := fmt.Sprintf(`"edits":[{"old":%s,"new":%s}]`, args.Get("old").Raw, args.Get("new").Raw)
		call.Arguments = object(append(fieldsBut(args, "old", "new"), edit))
	case call.Name == "shell":
		call.Name = "bash"
	}
	return []scripted.Call{renamed(call, "old", "oldText", "new", "newText")}
}

// toOpencode sends one edit a call.
func toOpencode(call scripted.Call) (calls []scripted.Call) {
	args := gjson.Parse(call.Arguments)
	if edits := args.Get("edits"); call.Name == "edit" && edits.Exists() {
		if !edits.IsArray() {
			return nil
		}
		for _, edit := range edits.Array() {
			call.Arguments = object(append(fieldsBut(args, "edits"), fieldsBut(edit)...))
			calls = append(calls, toOpencode(call)...)
		}
		return calls
	}
	if call.Name == "shell" {
		call.Name = "bash"
	}
	call = renamed(call, "path", "filePath", "old", "oldString", "new", "newString", "all", "replaceAll")
	return []scripted.Call{call}
}

// toCodex sends all to its shell, and changes of files as patches.
func toCodex(call scripted.Call) []scripted.Call {
	args := gjson.Parse(call.Arguments)
	var command string
	switch call.Name {
	case "shell":
		call.Name = "exec_command"
		return []scripted.Call{renamed(call, "command", "cmd", "timeout", "yield_time_ms")}
	case "read":
		command = "cat " + args.Get("path").Str
	case "write", "edit":
		command = patchCommand(call.Name, args)
	default:
		return []scripted.Call{call}
	}
	if command == "" || !args.Get("path").Exists() || !gjson.Valid(call.Arguments) {
		return nil
	}
	extras := fieldsBut(args, "path", "content", "old", "new", "edits")
	call.Name = "exec_command"
	call.Arguments = object(append(extras, `"cmd":`+string(gjson.AppendJSONString(nil, command))))
	return []scripted.Call{call}
}

// patchCommand returns "" for arguments that no patch stands for.
func patchCommand(tool string, args gjson.Result) string {
	header, body := "Update File", ""
	switch edits := args.Get("edits"); {
	case tool == "write" && args.Get("content").Type == gjson.String:
		header, body = "Add File", marked("+", lines(args.Get("content").Str))
	case edits.IsArray():
		for _, edit := range edits.Array() {
			body += hunk(edit)
		}
	case args.Get("old").Exists() && !args.Get("all").Exists():
		body = hunk(args)
	default:
		return ""
	}
	const format = "apply_patch <<'EOF'\n*** Begin Patch\n*** %s: %s\n%s*** End Patch\nEOF"
	return fmt.Sprintf(format, header, args.Get("path").Str, body)
}

// hunk gives the lines that an edit leaves alone as context, as a model would.
func hunk(edit gjson.Result) string {
	before, after := lines(edit.Get("old").Str), lines(edit.Get("new").Str)
	var head, tail int
	for head < min(len(before), len(after)) && before[head] == after[head] {
		head++
	}
	for head+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	return "@@\n" + marked(" ", before[:head]) +
		marked("-", before[head:len(before)-tail]) + marked("+", after[head:len(after)-tail]) +
		marked(" ", before[len(before)-tail:])
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func marked(mark string, lines []string) (text string) {
	for _, line := range lines {
		text += mark + line + "\n"
	}
	return text
}

// renamed changes keys, given in pairs. It works on the text, which may be broken JSON or JSON in a string.
func renamed(call scripted.Call, pairs ...string) scripted.Call {
	for i := 0; i < len(pairs); i += 2 {
		for _, key := range []string{`"%s":`, `"%s\":`} {
			from, to := fmt.Sprintf(key, pairs[i]), fmt.Sprintf(key, pairs[i+1])
			call.Arguments = strings.ReplaceAll(call.Arguments, from, to)
		}
	}
	return call
}

func fieldsBut(object gjson.Result, but ...string) (fields []string) {
	for key, value := range object.ForEach {
		if !slices.Contains(but, key.Str) {
			fields = append(fields, key.Raw+":"+value.Raw)
		}
	}
	return fields
}

func object(fields []string) string { return "{" + strings.Join(fields, ",") + "}" }
