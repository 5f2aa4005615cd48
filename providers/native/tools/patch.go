package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/tidwall/sjson"

	"agentls/internal/base/lazy"
	"agentls/session/history"
	"agentls/session/patch"
	"agentls/session/state"
)

// ApplyPatch is the name of the tool that takes the place of edit for the models that are trained on it.
const ApplyPatch = "apply_patch"

func patchTool() Tool {
	return define[patchArgs](Tool{
		Name: ApplyPatch, Kind: state.ToolEdit, Grammar: patch.Grammar,
		Description: "Edit, add, move and delete files, all or none. Use it where you are told to use edit. " +
			"Give each hunk enough context, or @@ lines, to fit one place.",
		Schema: []byte(`{"type":"object","required":["input"],"properties":{"input":{"type":"string","description":` +
			`"*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ def f():\n context\n-old\n+new\n` +
			`*** Add File: c.py\n+line\n*** Delete File: d.py\n*** End Patch"}}}`),
	})
}

// writesPatches reports whether a model is trained on apply_patch, as OpenAI's are from GPT-4.1 on.
func writesPatches(model string) bool { return patchModels().MatchString(model) }

var patchModels = lazy.Regexp(`(?i)\b(gpt-(4\.1|[5-9]|oss|daybreak)|codex)[^/]*$`)

// catchPatch turns a command that runs apply_patch, which is no program here, into a call of that tool.
func catchPatch(tools []Tool, call history.Call) (_ history.Call, flaw string) {
	var args shellArgs
	canPatch := slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == ApplyPatch })
	if call.Name != "shell" || !canPatch || json.Unmarshal([]byte(call.Arguments), &args) != nil {
		return call, ""
	}
	input, ok := patch.InCommand(args.Command)
	switch {
	case !ok && patch.AmongCommands(args.Command):
		return call, "Not run: apply_patch works only by itself. Send the patch, and then the commands."
	case !ok:
		return call, ""
	case args.Workdir != "":
		input = patch.InFolder(args.Workdir, input)
	}
	call.Name = ApplyPatch
	call.Arguments, _ = sjson.Set("{}", "input", input) // Only a bad path fails.
	return call, ""
}

type patchArgs struct{ Input string }

// files returns the patch's parts, with their paths as the disk spells them.
func (a patchArgs) files(c Call) ([]patch.File, error) {
	files, err := patch.Parse(a.Input)
	for i, file := range files {
		files[i].Path = c.existing(file.Path)
		// A move may be there to change the spelling.
		if to := c.existing(file.MoveTo); c.resolve(to) != c.resolve(files[i].Path) {
			files[i].MoveTo = to
		}
	}
	return files, err
}

func (a patchArgs) title(c Call) string {
	files, _ := a.files(c) // Run reports what is wrong.
	var names []string
	for _, file := range files {
		name := c.display(file.Path)
		if file.MoveTo != "" {
			name += " → " + c.display(file.MoveTo)
		}
		names = append(names, name)
	}
	return listFiles(names)
}

// maxTitleFiles is how many of a patch's files a title names.
const maxTitleFiles = 3

func listFiles(names []string) string {
	if len(names) <= maxTitleFiles {
		return strings.Join(names, ", ")
	}
	more := english.Plural(len(names)-maxTitleFiles, "more file", "")
	return strings.Join(names[:maxTitleFiles], ", ") + " and " + more
}

func (a patchArgs) run(ctx context.Context, c Call) (Result, error) {
	files, err := a.files(c)
	if err != nil {
		return Result{}, fmt.Errorf("no file was changed: %w", err)
	}
	plan := patchPlan{Call: c}
	for _, file := range files {
		if err := plan.take(ctx, file); err != nil {
			return Result{}, fmt.Errorf("no file was changed: %w", err)
		}
	}
	request, edits := plan.proposal()
	if len(edits) == 0 {
		return noChange, nil
	}
	result, err := c.propose(ctx, request, edits...)
	if err == nil {
		result.Note = paragraphs(append([]string{result.Note}, plan.notes...)...)
	}
	return result, err
}

// Part is what a patch does to one file, as the call of edit or write that is most like it.
type Part struct {
	Tool      string
	Path      string // It is absolute.
	Arguments json.RawMessage
	Deletes   bool
}

// Parts returns those of a call of apply_patch. A move has one for each of its paths.
func (c Call) Parts() (parts []Part) {
	var args patchArgs
	_ = json.Unmarshal([]byte(c.Arguments), &args) // Without a patch there are no parts.
	files, _ := args.files(c)
	add := func(tool, path, parameter string, value any) {
		arguments, _ := json.Marshal(map[string]any{"path": path, parameter: value}) // These types never fail.
		part := Part{Tool: tool, Path: c.resolve(path), Arguments: arguments, Deletes: parameter == "delete"}
		parts = append(parts, part)
	}
	for _, file := range files {
		edits := []replacement{}
		for _, hunk := range file.Hunks {
			old, fresh := strings.Join(hunk.Old, "\n"), strings.Join(hunk.New, "\n")
			edits = append(edits, replacement{Old: &old, New: &fresh})
		}
		switch {
		case file.Action == patch.Add:
			add("write", file.Path, "content", file.Content)
		case file.Action == patch.Delete:
			add("edit", file.Path, "delete", true)
		case file.MoveTo != "" && c.resolve(file.MoveTo) != c.resolve(file.Path):
			add("edit", file.Path, "delete", true)
			add("edit", file.MoveTo, "edits", edits)
		default:
			add("edit", file.Path, "edits", edits)
		}
	}
	return parts
}
