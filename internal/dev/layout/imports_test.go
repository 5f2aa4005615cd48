// Package layout_test keeps the layers of docs/architecture.md apart.
package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A rule forbids some packages to import others. As in Go's tools, "a/..." is a and all below it.
type rule struct {
	from, but     []string
	never, except []string
	// tests tells that it holds for tests too.
	tests  bool
	reason string
}

func list(patterns string) []string { return strings.Fields(patterns) }

const (
	project = "agentls/..."
	base    = "agentls/internal/base/... "
	core    = "agentls/session agentls/session/commands agentls/session/store"
	wire    = "agentls/server/... agentls/internal/base/rpc go.lsp.dev/... "
	vendors = "github.com/openai/... github.com/coder/acp-go-sdk/... github.com/modelcontextprotocol/... "
)

var rules = []rule{
	{
		from: list("internal/base/..."), never: list(project), except: list(base),
		reason: "it is the ground floor",
	},
	{
		from: list("..."), but: list("cmd/... internal/dev/..."), never: list("agentls/cmd/... agentls/internal/dev/..."),
		reason: "those stand on top of everything",
	},
	{
		from: list("terminal/..."), never: list(project), except: list(base + "agentls/terminal/..."),
		reason: "it knows processes and nothing else",
	},
	{
		from: list("session/..."), never: list(wire + vendors + "agentls/providers/... agentls/clients/..."),
		reason: "a session knows neither the wire nor who answers",
	},
	{
		from: list("session/..."), but: list("session session/commands session/store"), never: list(core),
		reason: "a feature is read without the core",
	},
	{
		// The writer's promises after a kill are tested against the real store.
		from: list("session/..."), but: list("session session/commands session/store session/writer"),
		never: list(core), tests: true,
		reason: "a feature is tested without the core",
	},
	{
		from: list("session"), never: list(core),
		reason: "slash commands and the store are wired in from above",
	},
	{
		from: list("session/state"), never: list(project), except: list("agentls/internal/base/problem"),
		reason: "it is plain data that every client imports",
	},
	{
		from: list("providers/..."), never: list("agentls/server/... agentls/clients/... agentls/session/commands"),
		reason: "a provider sees only its turn",
	},
	{
		from: list("providers/model providers/openai providers/anthropic providers/llama providers/ollama " +
			"providers/registry"),
		never: list(core), tests: true,
		reason: "a model's API needs only the history and the config",
	},
	{
		from: list("server/..."), never: list("agentls/providers/... agentls/clients/..."),
		reason: "the server only translates between the wire and sessions",
	},
	{
		from: list("server/api"), never: list(project), except: list("agentls/session/state agentls/internal/base/problem"),
		reason: "every client imports it",
	},
	{
		from: list("clients/..."), never: list("agentls/providers/... agentls/server/... agentls/session/..."),
		except: list("agentls/server/api agentls/session/state"),
		reason: "a client has the public protocol and no back door",
	},
}

func matches(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, below := strings.CutSuffix(pattern, "...")
		return name == pattern || below && strings.HasPrefix(name+"/", prefix)
	})
}

// objection returns why a file may not import a package, or "".
func objection(file, imported string) string {
	folder := path.Dir(file)
	for _, r := range rules {
		applies := matches(folder, r.from) && !matches(folder, r.but) && (r.tests || !isTest(file))
		if applies && matches(imported, r.never) && !matches(imported, r.except) {
			return r.reason
		}
	}
	return ""
}

func isTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// goFiles reads them rather than building them, so that those of every system count.
func goFiles(t *testing.T) map[string]*ast.File {
	repo, files := os.DirFS("../../.."), map[string]*ast.File{}
	require.NoError(t, fs.WalkDir(repo, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || slices.Contains(list("bin node_modules testdata"), entry.Name())):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go"):
			return nil
		}
		code, err := fs.ReadFile(repo, name)
		require.NoError(t, err)
		files[name], err = parser.ParseFile(token.NewFileSet(), name, code, parser.SkipObjectResolution)
		return err
	}))
	require.NotEmpty(t, files)
	return files
}

func TestImports(t *testing.T) {
	for name, file := range goFiles(t) {
		for _, spec := range file.Imports {
			if reason := objection(name, strings.Trim(spec.Path.Value, `"`)); reason != "" {
				t.Errorf("%s must not import %s: %s", name, spec.Path.Value, reason)
			}
		}
	}
}

func TestRules(t *testing.T) {
	for pair, forbidden := range map[string]bool{
		"session/store/a.go github.com/openai/openai-go/v3": true,
		"clients/tui/a.go agentls/session":                  true,
		"clients/tui/a.go agentls/session/state":            false,
		"session/undo/a_test.go agentls/session":            true,
		"session/undo/a.go agentls/session/history":         false,
		"session/commands/a.go agentls/session":             false,
		"session/a.go agentls/session/commands":             true,
		"internal/base/logs/a.go agentls/terminal":          true,
		"server/a.go agentls/internal/dev/testbed":          true,
		"server/a_test.go agentls/internal/dev/testbed":     false,
	} {
		file, imported, _ := strings.Cut(pair, " ")
		assert.Equal(t, forbidden, objection(file, imported) != "", pair)
	}
}

// A new feature gets a package of its own, and at most a file here that wires it in. The bound is on lines,
// since one on files would only crowd several jobs into one.
func TestTheCoreStaysSmall(t *testing.T) {
	lines, methods := 0, 0
	for name, file := range goFiles(t) {
		if path.Dir(name) != "session" || isTest(name) {
			continue
		}
		code, err := os.ReadFile(path.Join("../../..", name))
		require.NoError(t, err)
		lines += strings.Count(string(code), "\n")
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv != nil && types.ExprString(f.Recv.List[0].Type) == "*Session" {
				methods++
			}
		}
	}
	assert.LessOrEqual(t, lines, 5900)
	assert.Positive(t, methods)
	assert.LessOrEqual(t, methods, 70)
}
