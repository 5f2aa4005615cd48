package abridged

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/diff"
	"agentls/internal/base/redact"
	"agentls/session/workspace"
)

func check(name, before, after string) error {
	return Check(workspace.Edit{Path: name, Before: []byte(before), After: []byte(after)})
}

const (
	head = "package a\n\nfunc one() {}\n"
	body = "\nfunc two() {\n\tx := 1\n\ty := 2\n\tprint(x, y)\n}\n\nfunc three() {}\n"
)

func TestPlaceholdersAreRefused(t *testing.T) {
	for line := range strings.Lines(`// ... rest of the file unchanged ...
		# ... existing code ...
		/* … rest of the code remains the same … */
		<!-- ... rest of the content ... -->
		{/* ... existing code ... */}
		-- rest of file unchanged
		;; ... (rest of the implementation) ...
		% Rest of the file stays as before
		(* ... other functions unchanged ... *)
		" ... rest of the file ...
		REM ... remaining code omitted for brevity
		... rest of the file unchanged ...
		[rest of the file unchanged]
		// ... keep existing code here`) {
		assert.ErrorContains(t, check("a.go", head+body, head+line), "placeholder", line)
		assert.ErrorContains(t, check("new.go", "", head+line), "placeholder", line)
		assert.NoError(t, check("a.go", head+line+"\n"+body, line+"\n"+head), "the file holds it already")
		assert.NoError(t, check("guide.md", "", "An example:\n"+line), "prose may quote it")
		assert.Error(t, check("guide.md", head+body, head+line), line)
	}
}

func TestDoubtfulCommentsAreRefusedOnlyWhereLinesGo(t *testing.T) {
	for line := range strings.Lines(`// ...
		// other methods unchanged
		# ... other fields
		// rest of the file
		// Original file unchanged.
		// ... unchanged ...
		// ... two and three as before
		func two() { /* ... unchanged ... */ }`) {
		assert.ErrorContains(t, check("a.go", head+body, head+line), "placeholder", line)
		assert.NoError(t, check("a.go", head+body, head+line+"\n"+body), line)
	}
}

func TestHonestTextPasses(t *testing.T) {
	for line := range strings.Lines(`...
		def f(): ...
		...rest,
		const { a, ...rest } = props
		[...existing, other]
		// The rest of the file is parsed lazily.
		// The rest of the code assumes UTF-8
		// Keep existing files if the user asks
		// Wait for it...
		//     ...
		r1 uint32 /* ... */
		res := v // keep original v unchanged
		# Other changes
		## Existing code
		The rest of the file is unchanged.
		assert(out == "// ... rest of the file unchanged ...")
		fmt.Sprintf("[… %d bytes left out …]", n)
		He said […] and left.
		<input name="existing code">
		404	not found`) {
		assert.NoError(t, check("a.py", head+body, head+line), line)
	}
}

func TestOurMarksAreRefused(t *testing.T) {
	long := strings.Repeat("x", 3000)
	for _, shown := range []string{
		"a[… 408 bytes left out …]b", "a[... 408 bytes left out ...]b", "[… 12 bytes omitted …]", "[… left out to make room …]",
		"[This output was dropped to make room. Make the call again if you need it.]",
		redact.Excerpt(strings.Repeat("line\n", 100_000)),
		diff.Unified(long+"1", long+"2", 1000).Text,
		diff.Unified("", body, 10).Text,
	} {
		assert.ErrorContains(t, check("a.txt", "old\n", shown), "a mark for text that was not shown")
		assert.NoError(t, check("a.txt", shown, "new\n"+shown))
	}
}

func numbered(format, text string, first int) (out string) {
	for line := range strings.Lines(text) {
		out += fmt.Sprintf(format, first) + line
		first++
	}
	return out
}

func TestListingsAreRefused(t *testing.T) {
	for name, c := range map[string][3]string{
		"written back":      {"a.go", head + body, numbered("%d\t", head+body, 1)},
		"copied":            {"b.go", "", numbered("%d\t", head, 1)},
		"copied, no suffix": {"Makefile", "", numbered("%d\t", "all:\n\tcc a.c\nb:\n", 1)},
		"prose":             {"a.txt", "one\ntwo\n", "1\tone\n2\t2\n"},
		"one changed line":  {"a.go", head + body, head + strings.Replace(body, "\tx := 1", "6\t\tx := 3", 1)},
		"moved":             {"a.go", head + body, numbered("%d\t", body, 4) + head},
		"CRLF":              {"a", "one\r\ntwo\r\n", "1\tone\r\n2\ttwo\r\n"},
		"another agent's":   {"a.go", head, numbered("%d: ", head, 1)},
		"as cat -n":         {"a.go", head, numbered("%6d\t", head, 1)},
	} {
		assert.ErrorContains(t, check(c[0], c[1], c[2]), "line numbers", name)
	}
}

func TestNumberedDataPasses(t *testing.T) {
	const people = "1\tAnn\t30\n2\tBob\t\n3\tCy\t41\n"
	for name, c := range map[string][3]string{
		"a table":          {"a.tsv", "", people},
		"by another name":  {"a.txt", "", people},
		"two columns":      {"names", "", "1\tAnn\n2\tBob\n3\tCy\n"},
		"ids are added":    {"a.tsv", "Ann\nBob\n", "1\tAnn\n2\tBob\n"},
		"a row is added":   {"a.dat", people, people + "4\t\n"},
		"in a string":      {"a.go", head, head + "const data = `\n" + people + "`\n"},
		"keys of a map":    {"a.py", "", "d = {\n  2: 'b',\n  3: 'c',\n}\n"},
		"a numbered list":  {"a.md", "one\ntwo\n", "1. one\n2. two\n"},
		"steps with colon": {"a.yaml", "", "1: one\n2: two\n3: three\n"},
	} {
		assert.NoError(t, check(c[0], c[1], c[2]), name)
	}
}

// Each file is written over a longer one, where the least is enough for a refusal.
func TestTheProjectsOwnSourcePasses(t *testing.T) {
	paths, err := filepath.Glob("../../[cs]*/*/*.go")
	require.NoError(t, err)
	require.Greater(t, len(paths), 100)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		if filepath.Base(filepath.Dir(path)) != "abridged" && !strings.HasSuffix(path, "_test.go") {
			assert.NoError(t, check(path, strings.Repeat("gone\n", len(content)), string(content)), path)
		}
	}
}
