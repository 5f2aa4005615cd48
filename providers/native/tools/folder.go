package tools

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// list is read for a folder. Unlike glob it shows what git ignores, since it goes no deeper than one level.
func (a readArgs) list(ctx context.Context, c Call) (Result, error) {
	scope, err := c.scope(ctx, a.Path)
	if err != nil {
		return Result{}, err
	}
	entries, err := os.ReadDir(scope.path)
	if err != nil {
		return Result{}, c.Turn.Files.Explain("list", scope.path, err)
	}
	names := found{limit: min(cmp.Or(a.Limit, maxPaths), maxPaths)}
	first, total := max(a.Offset, 1), 0
	for _, e := range entries {
		path := filepath.Join(scope.path, e.Name())
		entry := workspace.Entry{Path: path, Target: workspace.RealPath(path)}
		if scope.skips(entry, policy.Credential) || !scope.permits(entry) {
			continue
		}
		total++
		name := e.Name()
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			name += "/"
		}
		if total >= first {
			names.add(name+"\n", state.Location{Path: c.Turn.Files.Display(path)})
		}
	}

	result := Result{Text: names.text.String(), locations: names.locations, summary: english.Plural(total, "entry", "")}
	note := fmt.Sprintf("This is a folder with %s.", result.summary)
	if names.more {
		note += fmt.Sprintf(" Go on with offset %d.", first+names.n)
	}
	result.Note = paragraphs(note, scope.leftOut())
	return result, ctx.Err()
}
