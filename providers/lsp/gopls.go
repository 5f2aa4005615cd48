package lsp

import (
	"context"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/session/language"
)

// goplsCannotLoad is the title of a progress that lasts as long as the fault.
const goplsCannotLoad = "Error loading workspace"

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
		// It checks the changed packages, waits for the delay, checks all, and then reports the end of its progress.
		options: object{"diagnosticsDelay": "1ms", "verboseWorkDoneProgress": true},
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
func noticeGo(s *server, _ Files, all changes) error {
	asked := changes{}
	for path, how := range all {
		if how == deleted || s.documents[path] != nil || !s.serves(path) || !s.checks(path) {
			continue
		}
		asked[path] = changed
		hover := paramsOf(language.Question{Method: language.Hover, Path: path})
		if err := s.call(s.ctx, string(language.Hover), hover, nil); err != nil && !refusal(err) {
			return err
		}
	}
	if len(asked) == 0 {
		return nil
	}
	return s.announce(asked) // The check that the changes started may have missed those packages.
}

// checkGo relies on gopls to begin its report of progress before it reads the next message.
func checkGo(ctx context.Context, s *server, paths []string, found *findings) error {
	if err := s.barrier(ctx); err != nil {
		return err
	}
	diagnosing := func(w work) bool { return strings.HasPrefix(w.Title, "diagnosing") }
	if err := s.inbox.await(ctx, func(h *heard) bool { return !h.works(diagnosing) }); err != nil {
		return err
	}
	found.add(paths, s.inbox.diagnostics())
	return nil
}
