// Package layout_test keeps the layers of docs/architecture.md apart.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A rule forbids the packages below one folder to import those below some paths.
type rule struct {
	folder        string
	never, except []string
	reason        string
}

var (
	transports = []string{"agentls/internal/base/rpc", "go.lsp.dev"}
	vendors    = []string{
		"github.com/openai", "github.com/anthropics", "github.com/coder/acp-go-sdk", "github.com/modelcontextprotocol",
	}
	rules = []rule{
		{"server", []string{"agentls/providers", "agentls/clients"}, nil, "the server only translates between the wire and sessions"},
		{"server/api", []string{"agentls"}, []string{"agentls/session/state", "agentls/internal/base/problem"}, "every client imports it"},
		{
			"session", slices.Concat([]string{"agentls/server", "agentls/providers", "agentls/clients"}, transports, vendors), nil,
			"a session knows neither the wire nor who answers",
		},
		{"session/state", []string{"agentls"}, []string{"agentls/internal/base/problem"}, "it is plain data that every client imports"},
		{"internal/base", []string{"agentls"}, []string{"agentls/internal/base"}, "it is the ground floor"},
		{"providers", []string{"agentls/server", "agentls/clients"}, nil, "a provider sees only its turn"},
		{"terminal", []string{"agentls"}, []string{"agentls/terminal", "agentls/internal/base"}, "it knows processes and nothing else"},
		{
			"clients", []string{"agentls/providers", "agentls/server", "agentls/session"},
			[]string{"agentls/server/api", "agentls/session/state"}, "a client has the public protocol and no back door",
		},
	}
)

func within(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

// objection returns why a folder's package may not import another, or "".
func objection(folder, imported string) string {
	for _, r := range rules {
		if within(folder, r.folder) && within(imported, r.never...) && !within(imported, r.except...) {
			return r.reason
		}
	}
	return ""
}

// The files are read rather than built, so that those of every system count.
func TestImports(t *testing.T) {
	repo, checked := os.DirFS("../../.."), 0
	require.NoError(t, fs.WalkDir(repo, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || slices.Contains([]string{"bin", "node_modules", "testdata"}, entry.Name())):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		code, err := fs.ReadFile(repo, name)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, code, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			checked++
			if reason := objection(path.Dir(name), strings.Trim(spec.Path.Value, `"`)); reason != "" {
				t.Errorf("%s must not import %s: %s", name, spec.Path.Value, reason)
			}
		}
		return nil
	}))
	assert.Positive(t, checked)
}

func TestRules(t *testing.T) {
	assert.NotEmpty(t, objection("session/store", "github.com/openai/openai-go/v3"))
	assert.NotEmpty(t, objection("clients/tui", "agentls/session"))
	assert.Empty(t, objection("clients/tui", "agentls/session/state"))
}
