package tools

import (
	"context"
	"strings"

	"agentls/internal/base/cut"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

const maxDiagnostics = 100

func diagnosticsTool() Tool {
	return define[diagnosticsArgs](Tool{
		Name: "diagnostics", Kind: state.ToolSearch,
		Description: "List the errors and warnings that the user's editor shows, maybe only for open files.",
		Schema: []byte(`{"type":"object","properties":{
			"path":{"type":"string","description":"A file or folder."}}}`),
	})
}

type diagnosticsArgs struct{ Path string }

func (a diagnosticsArgs) title(c Call) string { return c.display(a.Path) }

func (a diagnosticsArgs) run(ctx context.Context, c Call) (Result, error) {
	scope, err := c.scope(ctx, a.Path)
	if err != nil {
		return Result{}, err
	}
	files := c.Turn.Files
	all, err := files.Diagnostics(ctx, scope.path)
	if err != nil {
		return Result{}, err
	}
	problems := found{limit: maxDiagnostics}
	for _, d := range all {
		file := workspace.Entry{Path: d.Path, Target: d.Path}
		if !scope.skips(file, policy.SecretFile) && scope.permits(file) { // A message may quote its file.
			at := state.Location{Path: files.Display(d.Path), Line: d.Line}
			problems.add(clip(files.Describe(d), maxLine)+"\n", at)
		}
	}
	if problems.n == 0 {
		return Result{summary: "no problems", Note: "The editor reports no problems."}, nil
	}
	return scope.result(&problems, "problem", "problems"), nil
}

func describeAll(files *workspace.Workspace, diagnostics []workspace.Diagnostic, limit int) string {
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, clip(files.Describe(d), maxLine))
	}
	return strings.Join(cut.Few(lines, limit), "\n")
}
