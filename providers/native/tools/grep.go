package tools

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize/english"
	"github.com/sourcegraph/conc/stream"

	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

const (
	maxMatches = 200
	maxContext = 20
)

func grepTool() Tool {
	return define[grepArgs](Tool{
		Name: "grep", Kind: state.ToolSearch, Parallel: true,
		Description: "Search files for a regular expression, leaving out binary files and what git ignores. " +
			"Unlike shell it sees the user's unsaved changes.",
		Schema: []byte(`{"type":"object","required":["pattern"],"properties":{
			"pattern":{"type":"string","description":"In RE2 syntax, which has no look-around."},
			"path":{"type":"string","description":"A file or folder."},
			"glob":{"type":"string","description":"Only files like *.go or src/**/*.{ts,tsx}."},
			"literal":{"type":"boolean","description":"The pattern is plain text."},
			"ignore_case":{"type":"boolean"},
			"context":{"type":"integer","description":"Lines to show around each match."},
			"files_only":{"type":"boolean"}}}`),
	})
}

type grepArgs struct {
	Pattern, Path, Glob string
	Literal             bool
	Context             int
	IgnoreCase          bool `json:"ignore_case"`
	FilesOnly           bool `json:"files_only"`
}

func (a grepArgs) title(c Call) string { return titleIn(c, a.Pattern, a.Path) }

func (a grepArgs) run(ctx context.Context, c Call) (Result, error) {
	matcher, err := newMatcher(a.Pattern, a.Literal, a.IgnoreCase)
	if err == nil && a.Glob != "" {
		err = checkGlob(a.Glob)
	}
	if err != nil {
		return Result{}, err
	}
	scope, err := c.scope(ctx, a.Path)
	if err != nil {
		return Result{}, err
	}
	if scope.isSecret {
		content, _ := scope.files.Read(scope.path) // The search reports what is wrong.
		scope.masker = c.masker(a.Path, content)
	} else {
		scope.masker = c.Turn.Masks.Masker()
	}
	matches := found{limit: maxMatches}
	tooLarge, err := a.search(ctx, scope, matcher, &matches)
	if err != nil {
		return Result{}, err
	}
	result := scope.result(&matches, "match", "matches")
	if a.FilesOnly {
		result = scope.result(&matches, "file", "files")
	}
	if tooLarge > 0 {
		files := english.Plural(tooLarge, "file", "")
		note := fmt.Sprintf("Not searched: %s over %d MiB.", files, workspace.MaxFileSize>>20)
		result.Note = paragraphs(result.Note, note)
	}
	return result, ctx.Err()
}

// search reads files on all cores, and adds their matches in the order of the walk.
func (a grepArgs) search(ctx context.Context, scope *scope, m *matcher, matches *found) (tooLarge int, failure error) {
	filter := prefilter{scope: scope, pattern: m.re.String()}
	ctx, enough := context.WithCancel(ctx)
	defer enough()
	workers := stream.New().WithMaxGoroutines(4 * runtime.GOMAXPROCS(0))
	for entry, rel := range scope.entries(ctx) {
		if entry.IsDir || a.Glob != "" && !a.includes(rel, scope.files.Display(entry.Path)) {
			continue
		}
		if scope.skips(entry, policy.SecretFile) || !filter.passes(ctx, entry) {
			continue
		}
		workers.Go(func() stream.Callback {
			hits, err := a.searchFile(scope, m, entry)
			return func() {
				if rel == "" {
					failure = err // A file that was named is not passed over in silence.
				} else if errors.Is(err, workspace.ErrTooLarge) {
					tooLarge++
				}
				for _, hit := range hits {
					if !matches.add(hit.text, hit.at) {
						enough()
					}
				}
			}
		})
	}
	workers.Wait()
	return tooLarge, failure
}

// includes matches the glob against a file's name, and its path from the scope or the root.
func (a grepArgs) includes(rel, shown string) bool {
	match := func(name string) bool { return doublestar.MatchUnvalidated(strings.TrimPrefix(a.Glob, "./"), name) }
	return match(path.Base(shown)) || match(rel) || match(shown)
}

// hit is one match with its lines of context.
type hit struct {
	text string
	at   state.Location
}

func (a grepArgs) searchFile(scope *scope, matcher *matcher, entry workspace.Entry) ([]hit, error) {
	if !scope.permits(entry) {
		return nil, nil
	}
	content, err := scope.files.ReadText(entry.Target)
	if err != nil || !matcher.mayMatch(content) {
		return nil, err
	}
	// What is masked cannot be found, or a pattern could spell it out.
	lines := strings.Split(strings.TrimSuffix(scope.masker.Mask(workspace.Plain(string(content))), "\n"), "\n")
	matching := matcher.lines(lines, maxMatches+1)
	shown := scope.files.Display(entry.Path)
	if a.FilesOnly && len(matching) > 0 {
		return []hit{{shown + "\n", state.Location{Path: shown, Line: matching[0] + 1}}}, nil
	}
	hits := make([]hit, len(matching))
	around := min(max(a.Context, 0), maxContext)
	next := 0 // The first line that no hit has shown.
	for i, n := range matching {
		end := min(n+around+1, len(lines))
		if i+1 < len(matching) {
			end = min(end, matching[i+1])
		}
		var text strings.Builder
		for next = max(next, n-around); next < end; next++ {
			separator := '-'
			if next == n {
				separator = ':'
			}
			fmt.Fprintf(&text, "%s%c%d%c%s\n", shown, separator, next+1, separator, matcher.excerpt(lines[next]))
		}
		hits[i] = hit{text.String(), state.Location{Path: shown, Line: n + 1}}
	}
	return hits, nil
}
