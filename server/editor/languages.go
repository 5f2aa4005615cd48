package editor

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"agentls/internal/base/position"
	"agentls/server/api"
	"agentls/session/language"
	"agentls/session/workspace"
)

const (
	// serverWait is the most that an editor's language server gets for a question.
	serverWait = 20 * time.Second
	// replyTime is kept back from a deadline, for the editor to send what it has.
	replyTime = 150 * time.Millisecond

	stillBusy = "the editor's language server is still at work"
	noReport  = "the editor's language server gave no report on it, and may check only the files that are shown"
)

// Languages implements workspace.Plugin.
func (e *Editor) Languages(files *workspace.Workspace) language.Source {
	return &servers{editor: e, files: files}
}

// servers is an editor's language servers, as one workspace asks them.
type servers struct {
	editor *Editor
	files  *workspace.Workspace
	// told is set once the editor knows what has changed on disk. The many questions of one lookup share that.
	told atomic.Bool
}

// Ask implements language.Source.
func (s *servers) Ask(ctx context.Context, question language.Question) (language.Answer, error) {
	if !s.told.Load() {
		if err := s.editor.survey(ctx, s.files); err != nil {
			return language.Answer{}, err
		}
		s.told.Store(true)
	}
	wait := waitWithin(ctx)
	params := api.LookupParams{
		Method: string(question.Method), URI: s.editor.uriOf(s.files, question.Path), Name: question.Name,
		Position: api.Position{Line: int(question.Position.Line), Character: int(question.Position.Character)},
		WaitMs:   int(wait.Milliseconds()),
	}
	var result api.LookupResult
	err := s.editor.call(ctx, wait+queryTimeout, string(api.EditorLookup), params, &result)
	if errors.Is(err, errors.ErrUnsupported) || err == nil && !result.Served {
		return language.Answer{}, language.ErrNoServer
	}
	answer := language.Answer{Result: result.Result, Encoding: position.Encoding(result.PositionEncoding)}
	if len(answer.Result) == 0 {
		answer.Result = []byte("null")
	}
	if result.Busy {
		answer.Partial = stillBusy
	}
	return answer, err
}

// Diagnose implements language.Source.
func (s *servers) Diagnose(ctx context.Context, paths []string) (language.Report, error) {
	var params api.DiagnosticsParams
	for _, path := range paths {
		params.Files = append(params.Files, s.editor.uriOf(s.files, path))
	}
	if err := s.editor.survey(ctx, s.files); err != nil {
		return language.Report{Served: paths, Partial: stillBusy}, nil //nolint:nilerr // Time has run out.
	}
	wait := waitWithin(ctx)
	if len(paths) > 0 {
		params.WaitMs = int(wait.Milliseconds())
	}
	var result api.DiagnosticsResult
	switch err := s.editor.call(ctx, wait+queryTimeout, string(api.EditorDiagnostics), params, &result); {
	case errors.Is(err, errors.ErrUnsupported):
		return language.Report{}, nil
	case err != nil && ctx.Err() != nil:
		return language.Report{Served: paths, Partial: stillBusy}, nil //nolint:nilerr // Time has run out.
	case err != nil:
		return language.Report{Served: paths}, err
	}
	return reportOf(result), nil
}

func reportOf(result api.DiagnosticsResult) language.Report {
	report := language.Report{
		Diagnostics: diagnosticsOf(result), Checked: pathsOf(result.Checked), Served: pathsOf(result.Served),
		Whole: map[string]string{}, Unchecked: map[string]string{},
	}
	for _, file := range result.Whole {
		report.Whole[pathOf(file.URI)] = pathOf(file.Project)
	}
	for _, path := range report.Served {
		if !result.Busy && !slices.Contains(report.Checked, path) {
			report.Unchecked[path] = noReport
		}
	}
	if result.Busy {
		report.Partial = stillBusy
	}
	return report
}

// waitWithin returns how long an editor may wait for its language servers.
func waitWithin(ctx context.Context) time.Duration {
	if deadline, limited := ctx.Deadline(); limited {
		return max(min(time.Until(deadline)-replyTime, serverWait), time.Millisecond)
	}
	return serverWait
}

func diagnosticsOf(result api.DiagnosticsResult) (found []language.Diagnostic) {
	for _, d := range result.Diagnostics {
		// A finding reaches the agent only once the person sends it.
		if path := pathOf(d.URI); path != "" && d.Source != source {
			found = append(found, language.Diagnostic{
				Path: path, Line: d.Line + 1, Severity: d.Severity, Message: d.Message, Source: d.Source,
			})
		}
	}
	return found
}
