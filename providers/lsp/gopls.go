package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/session/language"
	"agentls/session/workspace"
)

// goplsCannotLoad is logged before the cause. From then on it knows only the packages of open files.
const goplsCannotLoad = "initial workspace load failed: "

func gopls() kind {
	return kind{
		name: "gopls", command: []string{"gopls"}, files: []string{"*.go"},
		markers:   []string{"go.work"},
		module:    "go.mod",
		manifests: []string{"go.{mod,sum,work,work.sum}", "modules.txt", "*.{c,h,s}"},
		ignores:   goIgnores,
		env: func(environ.Env) []string {
			// The last has Go's programs take themselves for telemetry's own helpers, which start none.
			return []string{"GOTOOLCHAIN=local", "GOPROXY=off", "GONOPROXY=none", "GOVCS=*:off", "GO_TELEMETRY_CHILD=2"}
		},
		options: object{
			// At a change it checks the packages of the files that it was told of. After the delay it would check
			// and analyse the whole project, which takes seconds.
			"diagnosticsDelay": "24h",
			// Else it indexes all downloaded modules at its start, to suggest imports.
			"importsSource": "off",
		},
		notice: noticeGo,
		check:  checkGo,
	}
}

func goIgnores(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

// noticeGo asks about a changed file of each package, since gopls loads a new one only then.
func noticeGo(s *server, _ Files, changes changes) error {
	type part struct {
		dir   string
		tests bool
	}
	loaded := map[part]bool{}
	for path, how := range changes {
		of := part{filepath.Dir(path), strings.HasSuffix(path, "_test.go")}
		if how == workspace.Deleted || loaded[of] || s.documents[path] != nil || !s.serves(path) || !s.checks(path) {
			continue
		}
		err := loadGo(s.ctx, s, path)
		if err != nil && !refusal(err) {
			return err
		}
		loaded[of] = err == nil
	}
	return nil
}

// loadGo returns once gopls has checked a file's package. It is refused if there is none.
func loadGo(ctx context.Context, s *server, path string) error {
	return s.call(ctx, string(language.Hover), paramsOf(language.Question{Method: language.Hover, Path: path}), nil)
}
