package native

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/policy"
	"agentls/session/state"
)

// around puts the hooks before and after each tool.
func (h hooks) around(all []tools.Tool) []tools.Tool {
	if len(h.names) == 0 {
		return all
	}
	for i, tool := range all {
		all[i].Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
			call.Hooks = h.aroundParts
			return h.guard(ctx, inputsFor(tool, call), func() (tools.Result, error) { return tool.Run(ctx, call) })
		}
	}
	return all
}

// WithEditHooks puts the hooks for edit around the renames of a hosted agent. Its other calls have its own hooks.
func WithEditHooks(turn *session.Turn, all []tools.Tool) []tools.Tool {
	all = slices.Clone(all)
	for i, tool := range all {
		all[i].Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
			call.Hooks = func(ctx context.Context, parts []tools.Part, apply work) (tools.Result, error) {
				return soundHooks(turn).aroundParts(ctx, parts, apply)
			}
			return tool.Run(ctx, call)
		}
	}
	return all
}

type work = func() (tools.Result, error)

func (h hooks) aroundParts(ctx context.Context, parts []tools.Part, apply work) (tools.Result, error) {
	return h.guard(ctx, inputsOf(parts, "edit"), apply)
}

// guard does some work, unless a hook objects to one of its inputs.
func (h hooks) guard(ctx context.Context, inputs []hookInput, run work) (tools.Result, error) {
	for _, input := range inputs {
		input.Event = beforeTool
		if said := h.fire(ctx, input); said != "" || ctx.Err() != nil {
			return tools.Result{}, fmt.Errorf("%w: %s", policy.ErrDenied, said)
		}
	}
	result, err := run()
	if err != nil {
		return result, err
	}
	for _, input := range slices.DeleteFunc(inputs, func(input hookInput) bool { return input.deletes }) {
		input.Event = afterTool
		input.Output = result.Text
		if said := h.fire(ctx, input); said != "" {
			h.turn.Notice(said)
			result.Note = strings.TrimSpace(said + "\n\n" + result.Note)
		}
	}
	return result, nil
}

// inputsFor shows hooks a patch as an edit or a write of each file, so that those for these tools hold for any model.
func inputsFor(tool tools.Tool, call tools.Call) []hookInput {
	if tool.Kind == state.ToolRead || tool.Kind == state.ToolEdit {
		call = call.Respelled()
	}
	if tool.Name != tools.ApplyPatch {
		return []hookInput{{Tool: tool.Name, Arguments: []byte(call.Arguments), file: call.Path(), called: tool.Name}}
	}
	return inputsOf(call.Parts(), tool.Name)
}

func inputsOf(parts []tools.Part, called string) (inputs []hookInput) {
	for _, part := range parts {
		inputs = append(inputs, hookInput{
			Tool: part.Tool, Arguments: part.Arguments, file: part.Path, called: called, deletes: part.Deletes,
		})
	}
	return inputs
}
