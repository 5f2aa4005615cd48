package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"agentls/internal/base/environ"
	"agentls/session/language"
)

func gopls() kind {
	return kind{
		name: "gopls", command: []string{"gopls"}, files: []string{"*.go"},
		markers:   []string{"go.work", "go.mod"},
		manifests: []string{"go.{mod,sum,work,work.sum}", "modules.txt", "*.{c,h,s}"},
		ignores:   goIgnores,
		env: func(environ.Env) []string {
			// The last has Go's programs take themselves for telemetry's own helpers, which start none.
			return []string{"GOTOOLCHAIN=local", "GOPROXY=off", "GONOPROXY=none", "GOVCS=*:off", "GO_TELEMETRY_CHILD=2"}
		},
		// At a change it checks the packages of the files that it was told of. After the delay it would check
		// and analyse the whole project, which takes seconds from each question.
		options: object{"diagnosticsDelay": "24h"},
		notice:  noticeGo,
		check:   checkGo,

		checksWhole: true,
	}
}

func goIgnores(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

// noticeGo asks about each changed file that is not open, since gopls loads a new package only then.
func noticeGo(s *server, _ Files, changes changes) error {
	for path, how := range changes {
		if how == deleted || s.documents[path] != nil || !s.serves(path) || !s.checks(path) {
			continue
		}
		if err := loadGo(s.ctx, s, path); err != nil && !refusal(err) {
			return err
		}
	}
	return nil
}

// loadGo returns once gopls has checked a file's package. It is refused if there is none.
func loadGo(ctx context.Context, s *server, path string) error {
	return s.call(ctx, string(language.Hover), paramsOf(language.Question{Method: language.Hover, Path: path}), nil)
}

func checkGo(ctx context.Context, s *server, paths []string, found *findings) error {
	due := slices.DeleteFunc(slices.Clone(paths), s.isChecked)
	if err := startGoPass(ctx, s, due); err != nil {
		return err
	}
	if err := awaitGoPass(ctx, s, due); err != nil {
		return err
	}
	for _, path := range paths {
		doc := s.documents[path]
		last, fresh := s.inbox.publication(path)
		if !s.isChecked(path) {
			doc.diagnostics, doc.checkedAt = last.diagnostics, s.clock
		}
		switch {
		case !fresh:
			found.skip(path, "gopls finds it in none of the module's packages; go vet may tell why")
		case slices.ContainsFunc(doc.diagnostics, lacksModule):
			found.skip(path, "it needs a module that is not in the user's module cache, and gopls may download none")
		default:
			found.add([]string{path}, doc.diagnostics)
		}
	}
	return nil
}

// lacksModule tells that an error is of our making. What an agent downloads in the sandbox stays there.
func lacksModule(d language.Diagnostic) bool { return strings.Contains(d.Message, "GOPROXY=off") }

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

// awaitGoPass waits for that. gopls says nothing of a file outside its packages, so a long silence is looked into.
func awaitGoPass(ctx context.Context, s *server, paths []string) error {
	published := func(h *heard) bool { return !slices.ContainsFunc(paths, h.awaits) }
	if s.inbox.awaitBriefly(ctx, published) {
		return nil
	}
	var loaded []string
	for _, path := range paths {
		if err := loadGo(ctx, s, path); err == nil {
			loaded = append(loaded, path)
		} else if !refusal(err) {
			return err
		}
	}
	if paths = loaded; s.inbox.awaitBriefly(ctx, published) {
		return nil
	}
	// This whole check of the project has a known end.
	arguments := []object{{"Files": []uri.URI{uri.File(paths[0])}}}
	return s.call(ctx, "workspace/executeCommand", object{"command": "gopls.diagnose_files", "arguments": arguments}, nil)
}
