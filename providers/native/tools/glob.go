package tools

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentls/session/policy"
	"agentls/session/state"
)

const maxPaths = 500

func globTool() Tool {
	return define[globArgs](Tool{
		Name: "glob", Kind: state.ToolSearch, Parallel: true,
		Description: "Find files and folders by name, leaving out what git ignores. " +
			"`**/*.go` looks at every depth, and `src/**/*.{ts,tsx}` gives alternatives.",
		Schema: []byte(`{"type":"object","required":["pattern"],"properties":{
			"pattern":{"type":"string"},
			"path":{"type":"string","description":"The folder to start at."}}}`),
	})
}

type globArgs struct{ Pattern, Path string }

func (a globArgs) title(c Call) string { return titleIn(c, a.Pattern, a.Path) }

func (a globArgs) run(ctx context.Context, c Call) (Result, error) {
	if err := checkGlob(a.Pattern); err != nil {
		return Result{}, err
	}
	dirsOnly := strings.HasSuffix(a.Pattern, "/")
	base, pattern := doublestar.SplitPattern(strings.TrimSuffix(a.Pattern, "/"))
	if !filepath.IsAbs(base) && !strings.HasPrefix(base, "~") {
		base = filepath.Join(c.resolve(a.Path), base)
	}
	scope, err := c.scope(ctx, base+"/")
	if err != nil {
		return Result{}, err
	}
	paths := found{limit: maxPaths}
	for entry, rel := range scope.entries(ctx) {
		if dirsOnly && !entry.IsDir || !doublestar.MatchUnvalidated(pattern, rel) {
			continue
		}
		// That a project has a .env is no secret, and keeps the model from making another.
		if scope.skips(entry, policy.Credential) || !scope.permits(entry) {
			continue
		}
		shown := c.Turn.Files.Display(entry.Path)
		if entry.IsDir {
			shown += "/"
		}
		if !paths.add(shown+"\n", state.Location{Path: shown}) {
			break
		}
	}
	result := scope.result(&paths, "file", "files")
	if paths.n == 0 && !strings.Contains(pattern, "**") {
		result.Note = paragraphs(result.Note, "To look in subfolders too, use **/"+pattern)
	}
	return result, ctx.Err()
}

func checkGlob(pattern string) error {
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%q is not a glob pattern such as **/*.go; check its brackets and braces", pattern)
	}
	return nil
}
