//go:build linux

package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

// A stage is a reply of the model, and what it must have been told before it goes on. A busy machine makes any check
// late, so until then the model repeats a call that changes nothing.
type stage struct {
	reply scripted.Reply
	until string
}

// staged plays stages, and returns what the model was told in each.
func staged(bed *testbed.Bed, stages ...stage) (told []string) {
	told, now := make([]string, len(stages)), -1
	bed.Model(func(r scripted.Request) scripted.Reply {
		if now >= 0 && now < len(stages) {
			for _, message := range slices.Backward(r.Messages) {
				if message.Role == "assistant" {
					break
				}
				told[now] += message.Text + "\n"
			}
			if !strings.Contains(told[now], stages[now].until) && len(r.Messages) < 1000 {
				return shell(fmt.Sprint("sleep 0.2 # ", len(r.Messages)))
			}
		}
		if now++; now < len(stages) {
			return stages[now].reply
		}
		return say("Done.")
	})
	return told
}

func editCall(path, old, with string) scripted.Call {
	return scripted.NewCall("edit", scripted.Args{"path": path, "old": old, "new": with})
}

func calls(all ...scripted.Call) scripted.Reply { return scripted.Reply{Calls: all} }

func diagnostics(path string) scripted.Reply {
	return scripted.Use("diagnostics", scripted.Args{"path": path})
}

func TestRealServersFindWhatEditsBreak(t *testing.T) {
	// In each, area is used in line 4 of two more files. One of them has an older error about "missing" in line 5.
	for ending, p := range map[string]struct{ manifest, about, lib, user, fresh string }{
		"go": {
			"go.mod", "module m\n\ngo 1.22\n", "package shapes\n\nfunc Area() int { return 1 }\n",
			"package %s\n\nimport \"m/shapes\"\nvar _ = shapes.Area()\n", "package shapes\nvar _ = unknown\n",
		},
		"py": {
			"pyproject.toml", "", "def Area() -> int:\r\n    return 1\r\n",
			"\ufeff# %s\n\nfrom shapes import shapes\nshapes.Area()\n", "\nunknown\n",
		},
		"ts": {
			"tsconfig.json", "{}", "export function Area(): number { return 1; }\n",
			"// %s\n\nimport * as shapes from '../shapes/shapes';\nshapes.Area();\n", "export {};\nunknown;\n",
		},
	} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			bed.UseLanguageServers()
			lib, broken, mended, fresh := "shapes/shapes."+ending, "a/a."+ending, "b/b."+ending, "shapes/new."+ending
			bed.Write(p.manifest, p.about)
			bed.Write("notes.md", "Area\n")
			bed.Write(lib, p.lib)
			bed.Write(broken, fmt.Sprintf(p.user, "a")+map[string]string{"go": "var _ = "}[ending]+"missing\n")
			bed.Write(mended, fmt.Sprintf(p.user, "b"))
			told := staged(bed,
				stage{reply: diagnostics(lib)},
				stage{calls(editCall(lib, "Area", "Size"), editCall(mended, "Area", "Size")), broken + ":4: error"},
				stage{write(fresh, p.fresh), fresh + ":2: error"},
				stage{reply: diagnostics(".")},
				stage{reply: diagnostics("notes.md")},
			)
			result := bed.Run("run", "--mode", "auto", "go")
			require.Zero(t, result.Code, result.Stderr)

			assert.Contains(t, told[1], broken+":4: error")
			assert.NotContains(t, told[1]+told[2], "missing")
			assert.NotContains(t, told[1], mended+":")
			assert.Contains(t, told[2], "New errors after")
			assert.NotContains(t, told[2], broken)
			assert.Regexp(t, broken+`:4: .*Area`, result.Stderr)

			assert.Regexp(t, broken+`:5: error.*missing`, told[3])
			assert.Contains(t, told[3], "Checked 4 of 6 files.\nNot checked:\n")
			assert.Contains(t, told[4], "not checked: notes.md: ")
			assert.Contains(t, result.Stderr, "✗ Check notes.md: Error: not checked")
		})
	}
}

func TestAGoEditWithManyUsersIsCheckedInFullInTheBackground(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.UseLanguageServers()
	bed.Write("go.mod", "module m\n\ngo 1.22\n")
	bed.Write("lib/lib.go", "package lib\n\nfunc Count() (n int) { return }\n")
	for i := range 20 {
		bed.Write(fmt.Sprintf("p%d/a.go", i), "package p\nimport \"m/lib\"\nvar V = lib.Count()\n")
	}
	bed.Write("far/a.go", "package far\nimport \"m/p7\"\nvar _ = p.V + 1\n")
	bed.Write("far/b.go", "package far\nvar _ = missing\n")
	told := staged(bed,
		stage{reply: diagnostics("lib")},
		stage{calls(editCall("lib/lib.go", "n int", "n string")), "far/a.go:3: error"},
	)
	result := bed.Run("run", "--mode", "auto", "go")
	require.Zero(t, result.Code, result.Stderr)
	assert.Regexp(t, `(?s)is partial.*may come from your earlier edits.*far/a.go:3: error`, told[1])
	assert.NotContains(t, told[1], "missing")
}

func TestAnEditOutlastsAServerThatCrashesOrStalls(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.UseLanguageServers()
	bed.Configure(`[language_servers.crashing]
command = ["false"]
files = ["*.zig"]
[language_servers.stalling]
command = ["sh", "-c", "until test -e go; do sleep 0.1; done; exec pyright-langserver --stdio"]
files = ["*.py"]
`)
	bed.Write("a.zig", "old\n")
	bed.Write("a.py", "print(missing)\n\nx = 1\n")
	told := staged(bed,
		stage{reply: calls(editCall("a.py", "x = 1", "x = unknown"))},
		stage{shell("touch go"), "a.py:3: error"},
		stage{reply: calls(editCall("a.zig", "old", "new"))},
		stage{reply: diagnostics("a.zig")},
	)
	result := bed.Run("run", "--json", "--mode", "auto", "go")
	require.Zero(t, result.Code, result.Stderr)

	assert.Contains(t, told[0], "The check for errors is partial")
	assert.Regexp(t, `may come from your earlier edits.*\na.py:3: error: "unknown"`, told[1])
	assert.NotContains(t, told[1], "missing")
	assert.Regexp(t, "Not checked for errors: a.zig: crashing does not start|is partial", told[2])
	assert.Equal(t, "new\n", bed.Read("a.zig"))
	assert.Regexp(t, `not checked: a.zig: .*crashing`, told[3])

	var view state.Snapshot
	for line := range strings.Lines(result.Stdout) {
		view.Apply(decode[state.Change](t, line))
	}
	assert.Equal(t, "not fully checked", view.Items[1].Tool.Remark)
	assert.True(t, slices.ContainsFunc(view.Items, func(item state.Item) bool {
		return item.Kind == state.ItemNotice && strings.Contains(item.Text, "\na.py:3: ")
	}))
}
