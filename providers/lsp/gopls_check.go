package lsp

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"
	"golang.org/x/mod/modfile"

	"agentls/session/language"
)

// checkGo checks the packages of some open files, and then all the others if a change may have reached them.
func checkGo(ctx context.Context, s *server, paths []string, found *findings) error {
	due := slices.DeleteFunc(slices.Clone(paths), s.isChecked)
	if err := startGoPass(ctx, s, due); err != nil {
		return err
	}
	if err := awaitGoPass(ctx, s, due, found); err != nil {
		return err
	}
	for _, path := range paths {
		if s.isChecked(path) {
			found.add([]string{path}, explainImports(s.root, s.documents[path].diagnostics))
		}
	}
	for _, doc := range s.documents {
		s.settled = s.settled && !doc.edited
	}
	if !s.settled {
		if err := checkAllGo(ctx, s, paths); err != nil {
			return err
		}
	}
	found.add(nil, explainImports(s.root, s.inbox.diagnostics(paths)))
	return nil
}

// startGoPass has gopls check some open files' packages and publish for them, whether or not anything is new.
func startGoPass(ctx context.Context, s *server, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	named := changes{}
	for _, path := range paths {
		named[path] = changed
	}
	for range 2 { // Its passes over older text are silent only once it has read the first.
		s.inbox.outdate(paths...)
		if err := s.announce(named); err != nil {
			return err
		}
		if err := s.barrier(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitGoPass notes what that finds. The pass skips some files in silence, and those are asked about.
func awaitGoPass(ctx context.Context, s *server, paths []string, found *findings) error {
	published := func(h *heard) bool { return !slices.ContainsFunc(paths, h.awaits) }
	if !s.inbox.awaitBriefly(ctx, published) {
		for _, path := range paths { // It may only be slow, and asking would start a slower analysis.
			if err := loadGo(ctx, s, path); err != nil && !refusal(err) {
				return err
			}
		}
		s.inbox.awaitBriefly(ctx, published)
	}
	for _, path := range paths {
		last, fresh := s.inbox.publication(path)
		var err error
		if !fresh {
			last.diagnostics, err = pull(ctx, s, path)
		}
		switch {
		case err == nil:
			s.checked(path, last.diagnostics)
		case refusal(err):
			found.skip(path, "gopls finds it in no package that it can load; go vet may tell why")
		default:
			return err
		}
	}
	return nil
}

// checkAllGo has gopls publish for the whole project. It would also analyse
// each package with an open file, at many times the cost, so those are closed. The paths are opened
// again, since the next change to one is judged by its outline.
func checkAllGo(ctx context.Context, s *server, paths []string) error {
	before := maps.Clone(s.documents)
	for path := range before {
		if slices.Contains(s.unsaved, path) {
			s.documents[path].edited = false
		} else if err := s.close(path); err != nil {
			return err
		}
	}
	arguments := []object{{"Files": []uri.URI{uri.File(filepath.Join(s.root, "any.go"))}}} // It only picks the project.
	command := object{"command": "gopls.diagnose_files", "arguments": arguments}
	err := s.call(ctx, "workspace/executeCommand", command, nil)
	s.settled = err == nil
	for _, path := range paths {
		if err == nil && s.documents[path] == nil {
			err = s.didOpen(path, before[path].text)
		}
	}
	return err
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
