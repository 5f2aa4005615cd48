package lsp

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/session/language"
)

// A project has a library with the function Add, and a file that calls it on line 3.
type project struct {
	library, user, later string
	files                map[string]string
}

var projects = map[string]project{
	"gopls": {"svc/calc/calc.go", "svc/app/app.go", "svc/more/more.go", map[string]string{
		"svc/go.mod":       "module example.com/svc\n\ngo 1.21\n",
		"svc/calc/calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
		"svc/app/app.go":   "package app\nimport \"example.com/svc/calc\"\nvar Sum = calc.Add(1, 2)\n",
	}},
	"pyright": {"api/calc.py", "api/app.py", "api/more/more.py", map[string]string{
		"api/pyproject.toml": "",
		"api/calc.py":        "\uFEFFdef Add(a: int, b: int) -> int:\r\n    return a + b\r\n",
		"api/app.py":         "import calc\n\ntotal = calc.Add(1, 2)\n",
	}},
	"typescript": {"web/lib/calc.ts", "web/app/app.ts", "web/more/more.ts", map[string]string{
		"web/tsconfig.json": `{"compilerOptions": {"strict": true, "lib": ["es5"]}}`,
		"web/lib/calc.ts":   "export function Add(a: number, b: number): number { return a + b }\n",
		"web/app/app.ts":    "import * as calc from '../lib/calc'\n\nexport const sum = calc.Add(1, 2)\n",
	}},
}

func TestRealServersSeeWhatTheAgentSees(t *testing.T) {
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p.exercise(t, realRig(t, p.files))
		})
	}
}

func TestGoplsChecksWholePackagesAndSaysWhatItCannot(t *testing.T) {
	t.Parallel()
	p := projects["gopls"]
	r := realRig(t, p.files)
	r.write("svc/calc/tagged.go", "//go:build never\n\npackage calc\n")
	library := p.files[p.library]
	r.write("svc/calc/more.go", "package calc\nvar _ = Add\n")
	r.write("svc/calc/calc_test.go", "package calc\n")
	checked := r.report(t.Context(), p.library).Checked
	assert.Equal(t, []string{r.path(p.library), r.path("svc/calc/more.go")}, checked)
	r.write(p.library, strings.Replace(library, "Add", "Sub", 1))
	assert.Equal(t, []string{"svc/calc/more.go:2"}, r.errors(p.library), "it is neither open nor named")
	r.remove("svc/calc/more.go")
	r.write(p.library, library)
	assert.Empty(t, r.errors(p.library, p.user))

	report := r.report(t.Context(), "svc/calc/tagged.go")
	assert.Contains(t, report.Unchecked[r.path("svc/calc/tagged.go")], "no package")
	assert.NotContains(t, report.Checked, r.path("svc/calc/tagged.go"))

	r.write("svc/go.mod", strings.Replace(p.files["svc/go.mod"], "1.21", "1.999", 1))
	answer, err := r.source().Ask(t.Context(), r.question(language.WorkspaceSymbols, p.library, "Add"))
	require.NoError(t, err)
	assert.Contains(t, answer.Partial, "gopls cannot load the project")
	r.write("svc/go.mod", p.files["svc/go.mod"])
	assert.Len(t, r.files(language.References, p.library, "Add"), 2)
}

func TestPyrightFindsAVirtualEnvironmentAndWhatIsInstalledThere(t *testing.T) {
	t.Parallel()
	r := realRig(t, map[string]string{"app.py": "import dep\n"})
	testbed.Need(t, "python3")
	require.NoError(t, exec.Command("python3", "-m", "venv", "--without-pip", r.path(".venv")).Run())
	assert.Equal(t, []string{"app.py:1"}, r.errors("app.py"))
	packages, _ := filepath.Glob(r.path(".venv/lib/*/site-packages"))
	r.write(r.name(packages[0])+"/dep/__init__.py", "")
	assert.Empty(t, r.errors("app.py"))
}

func TestARenameReachesScriptsThatNoProjectFileLists(t *testing.T) {
	t.Parallel()
	r := realRig(t, map[string]string{"a.js": "export function add() {}", "x/b.js": "import { add } from '../a.js'"})
	assert.Equal(t, []string{"a.js", "x/b.js"}, r.files(language.Rename, "a.js", "add"))
}

func (p project) exercise(t *testing.T, r *rig) {
	library, user := p.files[p.library], p.files[p.user]
	both, broken := []string{p.library, p.user}, []string{p.user + ":3"}
	renamed := strings.Replace(library, "Add", "Sub", 1)

	assert.ElementsMatch(t, both, r.files(language.References, p.library, "Add"), "the first answer is whole")
	assert.Equal(t, []string{p.library}, r.files(language.Definition, p.user, "Add"))
	assert.Contains(t, r.files(language.WorkspaceSymbols, p.user, "Add"), p.library)
	assert.Empty(t, r.errors(both...))

	r.write(p.library, renamed)
	assert.Equal(t, broken, r.errors(both...), "an edit of the same size breaks another file")
	assert.Equal(t, broken, r.errors(), "that is known from then on")
	r.write(p.library, library)
	assert.Empty(t, r.errors(p.user))

	discard := r.typeIn(p.library, renamed)
	assert.Equal(t, broken, r.errors(p.user), "unsaved text counts")
	discard()
	assert.Empty(t, r.errors(p.user), "until it is discarded")

	r.write(p.later, strings.Replace(user, "Add", "Mul", 1))
	assert.ElementsMatch(t, both, r.files(language.Rename, p.library, "Add"))
	r.write(p.later, user)
	assert.ElementsMatch(t, append(both, p.later), r.files(language.Rename, p.library, "Add"), "a closed file changed")
	r.remove(p.later)
	assert.ElementsMatch(t, both, r.files(language.Rename, p.library, "Add"))
	r.write(p.later, user)
	assert.ElementsMatch(t, append(both, p.later), r.files(language.Rename, p.library, "Add"), "a file is new")
	r.remove(p.later)

	fresh := strings.ReplaceAll(p.later, "more", "fresh")
	r.write(fresh, strings.Replace(user, "Add", "Mul", 1))
	assert.Equal(t, []string{fresh + ":3"}, r.errors(fresh), "a new file in a new folder is checked")
	r.remove(fresh)

	r.remove(p.library)
	assert.NotEmpty(t, r.errors(both...), "an import leads nowhere")
	r.write(p.library, library)
	assert.Empty(t, r.errors(p.user))
	assert.Len(t, r.pool.launches(), 1)
}
