package lsp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"
	"golang.org/x/mod/modfile"

	"agentls/session/language"
)

// fewPackages are loaded sooner one by one than with all others.
const fewPackages = 3

// placeGo has gopls load the packages of some files, and returns those that have one and those that have none.
// After a change of imports it has dropped each package that depends on the changed one, and runs "go list" again.
func placeGo(ctx context.Context, s *server, paths []string) (placed, lost []string, _ error) {
	command := func(name string, argument object) error {
		return s.call(ctx, "workspace/executeCommand", object{"command": name, "arguments": []object{argument}}, nil)
	}
	loadAll := func() error { return command("gopls.packages", object{"Files": []uri.URI{}}) }
	if len(paths) > fewPackages {
		if err := loadAll(); err != nil && !refusal(err) {
			return nil, nil, err
		}
	}
	for _, path := range paths {
		load := func() error { return command("gopls.list_imports", object{"URI": uri.File(path)}) }
		err := load()
		if refusal(err) && loadAll() == nil { // It may have given up on the file alone.
			err = load()
		}
		switch {
		case err == nil:
			placed = append(placed, path)
		case refusal(err):
			lost = append(lost, path)
		default:
			return nil, nil, err
		}
	}
	return placed, lost, nil
}

// endsCycle tells that a cycle of imports is mended. gopls has cut it at some import, which it will miss from then on.
func endsCycle(s *server, checked map[string][]language.Diagnostic) bool {
	isCycle := func(d language.Diagnostic) bool { return strings.Contains(d.Message, "import cycle") }
	for path, diagnostics := range checked {
		if slices.ContainsFunc(diagnostics, isCycle) {
			s.cyclic = path
			return false
		}
	}
	_, mended := checked[s.cyclic]
	return mended
}

// explainImports corrects what gopls says of a module that is required but not at hand.
func explainImports(root string, diagnostics []language.Diagnostic) []language.Diagnostic {
	diagnostics = slices.Clone(diagnostics)
	for i, d := range diagnostics {
		rest, lacking := strings.CutPrefix(d.Message, "could not import ")
		if path, _, _ := strings.Cut(rest, " "); lacking && isRequired(root, path) {
			diagnostics[i].Message = fmt.Sprintf("could not import %s, whose module go.mod requires. "+
				"gopls sees no module that was downloaded in the sandbox, so let go build decide", path)
		}
	}
	return diagnostics
}

func isRequired(root, path string) bool {
	content, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	module, err := modfile.ParseLax("go.mod", content, nil)
	return err == nil && slices.ContainsFunc(module.Require, func(r *modfile.Require) bool {
		return strings.HasPrefix(path+"/", r.Mod.Path+"/")
	})
}
