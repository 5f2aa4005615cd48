package supplies

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPatternsAreReadAsInGitignore(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		picks, leads  bool
	}{
		{".env", ".env", true, false},
		{".env*", "web/.env.local", true, false},
		{".env", "node_modules", false, false},
		{"**/.env", "node_modules", false, false},
		{"node_modules/", "web/node_modules/a/b.js", true, false},
		{"/.env", "web/.env", false, false},
		{"./.env", ".env", true, true},
		{"build/conf/*.json", "build", false, true},
		{"build/conf/*.json", "build/other", false, false},
		{"build/**/*.json", "build/a/b", false, true},
	} {
		assert.Equal(t, c.picks, picks(c.pattern, c.name), "%+v", c)
		assert.Equal(t, c.leads, leadsInto(c.pattern, c.name), "%+v", c)
	}
}
