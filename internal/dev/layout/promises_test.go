package layout_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachPromiseOfSecurityHasItsTest(t *testing.T) {
	repo := os.DirFS("../../..")
	var tests strings.Builder
	for _, pattern := range []string{"*/*_test.go", "*/*/*_test.go", "*/*/*/*_test.go", "*/*/*/*/*_test.go"} {
		names, _ := fs.Glob(repo, pattern)
		for _, name := range names {
			code, err := fs.ReadFile(repo, name)
			require.NoError(t, err)
			tests.Write(code)
		}
	}
	page, err := fs.ReadFile(repo, "docs/security.md")
	require.NoError(t, err)
	named := regexp.MustCompile("`(Test\\w+)`").FindAllStringSubmatch(string(page), -1)
	assert.NotEmpty(t, named)
	for _, name := range named {
		if !strings.Contains(tests.String(), "func "+name[1]+"(") {
			t.Errorf("docs/security.md names %s, which is gone", name[1])
		}
	}
}
