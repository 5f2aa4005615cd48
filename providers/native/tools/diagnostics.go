package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/diagnose"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

const maxDiagnostics = 100

func diagnosticsTool() Tool {
	return define[diagnosticsArgs](Tool{
		Name: "diagnostics", Kind: state.ToolSearch,
		Description: "List the errors and warnings that language servers find, and what they did not check.",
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
	var paths []string
	shown := map[string]bool{}
	shows := func(entry workspace.Entry) bool { // A message may quote its file.
		if _, judged := shown[entry.Target]; !judged {
			shown[entry.Target] = !scope.skips(entry, policy.SecretFile) && scope.permits(entry)
		}
		return shown[entry.Target]
	}
	for entry := range scope.entries(ctx) {
		if !entry.IsDir && entry.Path == entry.Target && shows(entry) {
			paths = append(paths, entry.Path)
		}
	}
	if scope.isSecret { // Its values are to be masked in messages too.
		content, _ := scope.files.Read(scope.path)
		c.masker(a.Path, content)
	}
	survey := c.Turn.Errors.Survey(ctx, paths)
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	problems := found{limit: maxDiagnostics}
	for _, d := range survey.Diagnostics {
		if workspace.Holds(scope.path, d.Path) && shows(workspace.Entry{Path: d.Path, Target: d.Path}) {
			problems.add(survey.Describe(d)+"\n", state.Location{Path: scope.files.Display(d.Path), Line: d.Line})
		}
	}
	return surveyed(scope, survey, &problems, len(paths))
}

// surveyed never says "no problems" of a file that nothing has checked.
func surveyed(scope *scope, survey diagnose.Survey, problems *found, files int) (Result, error) {
	if survey.Checked == 0 && problems.n == 0 {
		causes := strings.Join(survey.Unchecked, "; ")
		if files == 0 {
			causes = "there is no file to check"
		}
		return Result{Note: scope.leftOut()}, fmt.Errorf("not checked: %s. Run the compiler or linter instead", causes)
	}
	result := scope.result(problems, "problem", "problems")
	checked := english.Plural(survey.Checked, "file", "")
	if survey.Checked < files {
		checked = fmt.Sprintf("%d of %s", survey.Checked, english.Plural(files, "file", ""))
	}
	notes := []string{"Checked " + checked + "."}
	if problems.n == 0 {
		result.Note = scope.leftOut()
		notes[0] = "Checked " + checked + ", and found nothing wrong there."
		if survey.Partial != "" {
			result.summary, notes[0] = "nothing so far", "Checked "+checked+", and found nothing so far."
		}
	}
	if survey.Checked < files {
		result.summary += ", " + checked + " checked"
		notes = slices.Concat(notes, []string{"Not checked:"}, survey.Unchecked)
	}
	if survey.Partial != "" {
		result.summary += ", partial"
		notes = append(notes, "This is partial: "+survey.Partial+".")
	}
	result.Note = paragraphs(strings.Join(notes, "\n"), result.Note)
	return result, nil
}
