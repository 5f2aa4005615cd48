package lsp

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/diagnose/gousers"
	"agentls/session/language"
	"agentls/session/workspace"
)

// goModule has a package lib, and one folder for each way to depend on it.
var goModule = map[string]string{
	"go.mod": "module m\n\ngo 1.22\n",
	"lib/lib.go": `package lib

import "m/one/unit"

// Add adds.
func Add(a, b int) int { return a + b }
func helper() int { return 1 }
func start() int { return 0 }
func Measure() (u unit.U) { return }

type Pair struct{ A, B int }
type Box struct{ n int }
type Plain struct{}
type Wrap struct{ Box }
type Sealed interface{ seal() }
type hidden struct{ N int }

func (Box) Size() int { return 0 }
func (Box) seal() {}
func (Plain) work() {}
func Open() hidden { return hidden{} }

var Table = []int{1}

const (
	First = iota
	Second
)
`,
	"lib/more.go":      "package lib\nvar Guess = helper()\nvar begun = start()\n",
	"lib/lib_test.go":  "package lib\nfunc fixture() {}\n",
	"lib/x_test.go":    "package lib_test\nimport \"m/lib\"\nvar _ = lib.Table[0] + 1\n",
	"one/unit/u.go":    "package unit\ntype U int\n",
	"two/unit/u.go":    "package unit\ntype U string\n",
	"calls/a.go":       "package calls\nimport l \"m/lib\"\nfunc f() { l.Add(1, 2) }\n",
	"calls/a_plan9.go": "package calls\n",
	"alias/a.go":       "package alias\nimport \"m/lib\"\ntype P = lib.Pair\n",
	"unkeyed/a.go":     "package unkeyed\nimport \"m/alias\"\nvar _ = alias.P{1, 2}\n",
	"embeds/a.go": "package embeds\nimport \"m/lib\"\ntype other struct{}\nfunc (other) Close() {}\n" +
		"type Both struct{ lib.Box; other }\n",
	"closes/a.go":      "package closes\nimport \"m/embeds\"\nvar _ = embeds.Both{}.Close\n",
	"wraps/a.go":       "package wraps\nimport \"m/lib\"\nvar _ int = lib.Wrap{}.Size()\nvar _ lib.Plain\n",
	"sealed/a.go":      "package sealed\nimport \"m/lib\"\nvar _ lib.Sealed = lib.Box{}\n",
	"infers/a.go":      "package infers\nimport \"m/lib\"\nvar _ int = lib.Guess + lib.Open().N\n",
	"counts/a.go":      "package counts\nimport \"m/lib\"\nvar _ = [2]int{lib.Second: 1}\n",
	"measures/a.go":    "package measures\nimport \"m/lib\"\nvar _ = lib.Measure() + 1\n",
	"dot/a.go":         "package dot\nimport . \"m/lib\"\nvar _ = First\nfunc Taken() {}\n",
	"tested/a.go":      "package tested\n",
	"tested/a_test.go": "package tested\nimport _ \"m/lib\"\n",
}

func TestCheckingTheUsersOfAnEditFindsAllThatGoplsDoes(t *testing.T) {
	t.Parallel()
	r := realRig(t, goModule)
	const lib, end = "lib/lib.go", "var Table"
	all := slices.DeleteFunc(slices.Sorted(maps.Keys(goModule)), func(name string) bool {
		return name == "go.mod" || name == "calls/a_plan9.go"
	})
	require.Empty(t, r.errors(all...))
	for _, c := range []struct{ name, old, with, users, broken string }{
		{"a body", "a + b", "a - b", "", ""},
		{"a comment", "adds.", "sums.", "", ""},
		{"an import", `unit"`, `unit"; import _ "m/two/unit"`, "", ""},
		{"a new function", end, "func Sub() {}\n" + end, "", ""},
		{"a new type", end, "type New struct{ Box }\nfunc (New) Add() {}\n" + end, "", ""},
		{"a new method", end, "func (Plain) Close() {}\n" + end, "", ""},
		{"an unexported method", "work()", "work(int)", "", ""},
		{"an unexported function", "start() int", "start() int64", "", ""},
		{"an element", "{1}", "{1, 2}", "", ""},

		{"a cycle of initialization", "start() int { return 0", "start() int { return begun", "", "lib"},
		{"a name that a test has", end, "func fixture() {}\n" + end, "lib", "lib"},
		{"a name that an importer has", end, "func Taken() {}\n" + end, "dot", "dot"},
		{"a signature", "b int)", "b, c int)", "calls", "calls"},
		{"what external tests use", "[]int{1}", "[]bool{}", "lib", "lib"},
		{"a new field", "A, B int", "A, B, c int", "alias unkeyed", "unkeyed"},
		{"an ambiguous method", end, "func (Box) Close() {}\n" + end, "closes embeds wraps", "closes"},
		{"a method that hides one", end, "func (Wrap) Size() {}\n" + end, "wraps", "wraps"},
		{"a sealed interface", "(Box) seal()", "(Box) seal(int)", "sealed", "sealed"},
		{"an inferred type", "helper() int { return 1", "helper() bool { return true", "infers", "infers"},
		{"an unexported type", "{ N int }", "{ M int }", "infers", "infers"},
		{"a constant's place", "\tSecond", "\tBetween\n\tSecond", "counts", "counts"},
		{"what a qualifier names", "m/one", "m/two", "measures", "measures"},
		{"a cycle in tests", `unit"`, `unit"; import _ "m/tested"`, "tested", "tested"},
		{"a cycle of imports", `unit"`, `unit"; import _ "m/unkeyed"`, "", "lib"},
	} {
		require.Contains(t, goModule[lib], c.old)
		after := strings.Replace(goModule[lib], c.old, c.with, 1)
		edit := workspace.Edit{Path: r.path(lib), Before: []byte(goModule[lib]), After: []byte(after)}
		users, whole := gousers.Find(t.Context(), os.ReadFile, []workspace.Edit{edit}, 100)
		require.True(t, whole)
		var others []string
		for _, user := range users[1:] { // The first is the edit's own.
			others = append(others, r.name(user.Files[0]))
		}
		assert.Equal(t, c.users, foldersOf(others), c.name)

		r.write(lib, after)
		found := r.errors(append(others, lib)...)
		assert.Equal(t, c.broken, foldersOf(found), c.name)
		if c.name != "a cycle of imports" { // gopls tells of it in the other packages too, or not.
			assert.Equal(t, found, r.errors(all...), c.name)
		}
		r.write(lib, goModule[lib])
	}
	assert.Empty(t, r.errors(all...))
}

func foldersOf(names []string) string {
	folders := map[string]bool{}
	for _, name := range names {
		folders[filepath.Dir(name)] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(folders)), " ")
}

func TestACheckInTheBackgroundGivesWayAndGoesOn(t *testing.T) {
	t.Parallel()
	r := realRig(t, goModule)
	require.Empty(t, r.errors("lib/lib.go"))
	s, begun, ended := r.server(), make(chan struct{}), make(chan error)
	turns := 0
	go func() {
		ended <- s.inTurn(t.Context(), func(ctx context.Context) error {
			if turns++; turns > 1 {
				return nil
			}
			close(begun)
			return s.givingWay(ctx, func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			})
		})
	}()
	<-begun
	assert.Equal(t, []string{"lib/lib.go"}, r.files(language.Definition, "calls/a.go", "Add"))
	require.NoError(t, <-ended)
	assert.Greater(t, turns, 1)
}
