package editor

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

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
)

// ChangeFolders follows the folders that the editor has open.
func (e *Editor) ChangeFolders(event protocol.WorkspaceFoldersChangeEvent) {
	folders := slices.Clone(e.Folders())
	for _, removed := range event.Removed {
		folders = slices.DeleteFunc(folders, func(folder string) bool { return folder == pathOf(string(removed.URI)) })
	}
	folders = append(folders, pathsOf(folderURIs(event.Added))...)
	e.folders.Store(&folders)
}

func folderURIs(folders []protocol.WorkspaceFolder) (uris []string) {
	for _, folder := range folders {
		uris = append(uris, string(folder.URI))
	}
	return uris
}

// Folders implements workspace.Plugin.
func (e *Editor) Folders() []string { return orZero(e.folders.Load()) }

// Languages implements workspace.Plugin.
func (e *Editor) Languages(files *workspace.Workspace) language.Source { return servers{e, files} }

// servers is an editor's language servers, as one workspace asks them.
type servers struct {
	editor *Editor
	files  *workspace.Workspace
}

// Ask implements language.Source.
func (s servers) Ask(ctx context.Context, question language.Question) (language.Answer, error) {
	wait := waitWithin(ctx)
	params := api.LookupParams{
		Method: string(question.Method), URI: s.editor.uriOf(question.Path), Name: question.Name,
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
func (s servers) Diagnose(ctx context.Context, paths []string) (language.Report, error) {
	wait := waitWithin(ctx)
	var params api.DiagnosticsParams
	for _, path := range paths {
		params.Files, params.WaitMs = append(params.Files, s.editor.uriOf(path)), int(wait.Milliseconds())
	}
	var result api.DiagnosticsResult
	switch err := s.editor.call(ctx, wait+queryTimeout, string(api.EditorDiagnostics), params, &result); {
	case errors.Is(err, errors.ErrUnsupported):
		return language.Report{}, nil
	case err != nil:
		return language.Report{Served: paths}, err
	}
	report := language.Report{
		Diagnostics: diagnosticsOf(result), Checked: pathsOf(result.Checked), Served: pathsOf(result.Served),
	}
	if result.Busy {
		report.Partial = stillBusy
	}
	return report, nil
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

// uriOf returns the editor's name for a file.
func (e *Editor) uriOf(path string) string { return string(uri.File(path)) }

// pathOf returns the file that a URI names, with links resolved, or "" if it names none.
func pathOf(name string) string {
	if parsed, err := uri.Parse(name); err == nil && parsed.IsFile() {
		return workspace.RealPath(parsed.FsPath())
	}
	return ""
}

func pathsOf(uris []string) (paths []string) {
	for _, name := range uris {
		if path := pathOf(name); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
