package library

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFrontMatterAsPeopleSaveIt(t *testing.T) {
	const clean = "---\ndescription: Review a file\nargument-hint: [file]\n---\nReview $1.\nBe brief.\n"
	path := filepath.Join(t.TempDir(), "review.md")
	for _, text := range []string{
		clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, ": ", ":\u00a0"),
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		want := Entry{Name: "review", Path: path, Description: "Review a file", Argument: "[file]", Body: "Review $1.\nBe brief."}
		assert.Equal(t, want, load("review", path, ""), "%q", text)
	}
}
