package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session/state"
)

// maxOutput bounds, in bytes, what is shown of a call's output.
const maxOutput = 50_000

// report is all that an agent has told of a tool call. ACP leaves the shape of
// input and result to each agent, so their fields go by several names.
type report struct {
	name, title   string
	kind          sdk.ToolKind
	status        sdk.ToolCallStatus
	content       []sdk.ToolCallContent
	locations     []sdk.ToolCallLocation
	input, result json.RawMessage
	// printed and exit are a command's, from an agent that tells them as of a terminal of its own.
	printed string
	exit    json.RawMessage
}

// callChange returns a new call and a change to one in the same form.
func callChange(u sdk.SessionUpdate) (sdk.ToolCallUpdate, bool) {
	if c := u.ToolCall; c != nil {
		return sdk.ToolCallUpdate{
			ToolCallId: c.ToolCallId, Name: sdk.PatchFromPtr(c.Name), Title: sdk.PatchSet(c.Title),
			Kind: sdk.PatchSet(c.Kind), Status: sdk.PatchSet(c.Status),
			Content: sdk.PatchSet(c.Content), Locations: sdk.PatchSet(c.Locations),
			RawInput: sdk.PatchSet(c.RawInput), RawOutput: sdk.PatchSet(c.RawOutput), Meta: sdk.PatchSet(c.Meta),
		}, true
	}
	c := orZero(u.ToolCallUpdate)
	return sdk.ToolCallUpdate{
		ToolCallId: c.ToolCallId, Name: c.Name, Title: c.Title, Kind: c.Kind, Status: c.Status,
		Content: c.Content, Locations: c.Locations, RawInput: c.RawInput, RawOutput: c.RawOutput, Meta: c.Meta,
	}, u.ToolCallUpdate != nil
}

func (r *report) merge(change sdk.ToolCallUpdate) {
	patch(&r.name, change.Name)
	patch(&r.title, change.Title)
	patch(&r.kind, change.Kind)
	patch(&r.status, change.Status)
	patch(&r.content, change.Content)
	patch(&r.locations, change.Locations)
	if input, ok := change.RawInput.Value(); ok {
		r.input = overlay(r.input, input)
	}
	patch(&r.result, change.RawOutput)
	meta, _ := change.Meta.Value()
	if more, ok := field[string](meta["terminal_output_delta"], "data"); ok {
		r.printed = tail(r.printed+more, maxOutput)
	}
	if exit := meta["terminal_exit"]; exit != nil {
		r.exit = exit
	}
}

func patch[T any](field *T, change sdk.Patch[T]) {
	if v, ok := change.Value(); ok {
		*field = v
	}
}

// overlay keeps the fields that a newer input lacks: a request for permission may leave out a command's folder.
func overlay(older, newer json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(older, &fields) != nil || json.Unmarshal(newer, &fields) != nil {
		return newer
	}
	merged, _ := json.Marshal(fields) // They were JSON.
	return merged
}

// field returns the first of these fields that an object has with this type.
func field[T any](object json.RawMessage, names ...string) (v T, ok bool) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields) // What is no object has no fields.
	for _, name := range names {
		if raw := fields[name]; string(raw) != "null" && json.Unmarshal(raw, &v) == nil {
			return v, true
		}
	}
	return v, false
}

// command returns the line that the call runs, if the agent has told it.
func (r *report) command() string {
	if r.kind != sdk.ToolKindExecute {
		return ""
	}
	if words, ok := field[[]string](r.input, "command"); ok {
		return commandLine(words)
	}
	line, _ := field[string](r.input, "command", "cmd")
	return line
}

// actsItself reports whether the call is the agent's own work, whatever its name.
func (r *report) actsItself() bool {
	kinds := []sdk.ToolKind{sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove, sdk.ToolKindFetch}
	return r.command() != "" || slices.Contains(kinds, r.kind)
}

// paths returns the files that the call names.
func (r *report) paths() (paths []string) {
	for _, content := range r.content {
		if content.Diff != nil {
			paths = append(paths, content.Diff.Path)
		}
	}
	for _, location := range r.locations {
		paths = append(paths, location.Path)
	}
	path, _ := field[string](r.input, "file_path", "filePath", "filepath", "fileName", "path")
	if len(paths) == 0 && path != "" {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (r *report) tool() state.Tool {
	title := cmp.Or(r.command(), r.title)
	tool := state.Tool{Name: cmp.Or(r.name, string(r.kind), "tool"), Kind: state.ToolOther, Title: title}
	switch r.kind {
	case sdk.ToolKindRead:
		tool.Kind = state.ToolRead
	case sdk.ToolKindSearch:
		tool.Kind = state.ToolSearch
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		tool.Kind = state.ToolEdit
	case sdk.ToolKindExecute:
		tool.Kind = state.ToolCommand
	}
	if code, ok := field[int](r.result, "exit_code", "exitCode"); ok {
		tool.ExitCode = &code
	} else if code, ok := field[int](r.exit, "exit_code"); ok {
		tool.ExitCode = &code
	}
	return tool
}

func (r *report) output() string {
	var texts []string
	for _, content := range r.content {
		if content.Content != nil {
			texts = append(texts, unfenced(blockText(content.Content.Content)))
		}
	}
	text := strings.Join(texts, "\n")
	if text == "" && r.kind == sdk.ToolKindExecute && json.Unmarshal(r.result, &text) != nil {
		text, _ = field[string](r.result, "formatted_output", "output", "stdout")
	}
	return cmp.Or(tail(text, maxOutput), r.printed)
}

// unfenced takes off the code fence in which agents wrap output, as ours is plain text.
func unfenced(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	fence := first[:len(first)-len(strings.TrimLeft(first, "`"))]
	inner, closed := strings.CutSuffix(strings.TrimRight(rest, "\n"), fence)
	if closed && len(fence) >= 3 && !strings.Contains(inner, fence) {
		return inner
	}
	return text
}
