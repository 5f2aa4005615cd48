package policy

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyReads(t *testing.T) {
	for _, line := range []string{
		"ls -la", `cd "$dir" && cat *.go | wc -l`, "rg -n foo 2>/dev/null || true", "git status --short; git diff HEAD 2>&1 | head",
		"find . -name '*.go'", "sed -n 10,20p a.go", "for f in a b; do tail $f; done",
	} {
		assert.True(t, OnlyReads(line), line)
	}
	for _, line := range slices.Concat(touchingLines, opaqueLines, []string{
		"cat a > b", "echo a >> $f", "ls <> a", "> a", "./ls", "PATH=. ls", "PATH=.; ls", "ls() { :; }; ls", "rg --pre=./x a", "rg $X",
		"find . -delete", "find . -fprintf a b", "git", "git stash", "git -c core.pager=x log", "git diff --output=a",
		"sed -i 1p a", "sed -n 1p a -i", "sed -n 1wp a", "sed -n 1p -i",
	}) {
		assert.False(t, OnlyReads(line), "%.80s", line)
	}
}
