package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"

	"go.lsp.dev/uri"

	"agentls/session/language"
)

func typescript() kind {
	return kind{
		name: "typescript-language-server", command: []string{"typescript-language-server", "--stdio"},
		files:     []string{"*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}"},
		markers:   []string{"tsconfig.json", "jsconfig.json", "package.json"},
		manifests: []string{"{ts,js}config*.json", "package.json", "node_modules"},
		// A second tsserver would answer from one file alone while the first is loading.
		options:    object{"disableAutomaticTypingAcquisition": true, "tsserver": object{"useSyntaxServer": "never"}},
		notice:     noticeScripts,
		seeks:      []language.Method{language.References, language.Rename, language.WorkspaceSymbols},
		listsFiles: []string{"tsconfig.json", "jsconfig.json"},
		check:      eachFile(checkScript),
	}
}

// noticeScripts makes up for tsserver's taking no notification. Its own watchers find a change only by and by.
func noticeScripts(s *server, files Files, changes changes) error {
	if s.reshapes(changes) || len(changes) > maxOpen {
		return tsserver(s.ctx, s, "reloadProjects", nil, nil)
	}
	_, err := s.open(files, slices.Collect(maps.Keys(changes)))
	return err
}

// checkScript asks tsserver itself. What the server publishes comes late, in parts, and with no version.
func checkScript(ctx context.Context, s *server, path string) (all []language.Diagnostic, _ error) {
	for _, command := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync"} {
		var response struct {
			Success bool `json:"success"`
			Body    []struct {
				Start struct {
					Line int `json:"line"`
				} `json:"start"`
				Text     string `json:"text"`
				Category string `json:"category"`
			} `json:"body"`
		}
		if err := tsserver(ctx, s, command, object{"file": uri.File(path)}, &response); err != nil {
			return nil, err
		}
		if !response.Success {
			return nil, errors.New("tsserver gave no answer")
		}
		for _, d := range response.Body {
			if severity := slices.Index([]string{"error", "warning"}, d.Category) + 1; severity > 0 {
				all = append(all, language.Diagnostic{
					Path: path, Line: d.Start.Line, Severity: severity, Message: d.Text, Source: "typescript",
				})
			}
		}
	}
	return all, nil
}

func tsserver(ctx context.Context, s *server, command string, arguments object, response any) error {
	params := object{"command": "typescript.tsserverRequest", "arguments": []any{command, arguments}}
	return s.call(ctx, "workspace/executeCommand", params, response)
}
