package tools

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/sourcegraph/conc/iter"

	"agentls/session/lookup"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// sight is what a lookup may see: what grep would show in its scope, and beyond that what needs no approval.
type sight struct{ *scope }

// whole returns the sight of the workspace, in which no approval counts.
func (s *sight) whole() *sight {
	return &sight{&scope{path: s.files.Root(), files: s.files, rules: s.rules, secrecy: s.secrecy}}
}

// Shows implements lookup.Sight.
func (s *sight) Shows(path string) bool { return s.shows(workspace.Entry{Path: path, Target: path}) }

// Guards implements lookup.Sight.
func (s *sight) Guards(path string) bool {
	return isGuarded(s.rules, policy.Action{Kind: policy.Read, Target: path})
}

func (s *sight) shows(file workspace.Entry) bool { return !s.hides(file) && s.permits(file) }

func (s *sight) hides(file workspace.Entry) bool {
	named := s.isSecret && workspace.Holds(s.path, file.Target)
	return !named && s.secrecy(file.Path, file.Target) >= policy.SecretFile
}

// Holding implements lookup.Sight.
func (s *sight) Holding(ctx context.Context, word string, test func(text string) bool) []string {
	filter := prefilter{scope: s.scope, pattern: "(?i)" + regexp.QuoteMeta(word)}
	var files []workspace.Entry
	for entry := range s.entries(ctx) {
		if !entry.IsDir && filter.passes(ctx, entry) {
			files = append(files, entry)
		}
	}
	paths := iter.Map(files, func(file *workspace.Entry) string {
		if ctx.Err() != nil || !s.shows(*file) {
			return ""
		}
		if content, err := s.files.ReadText(file.Target); err != nil || !test(string(content)) {
			return ""
		}
		return file.Target
	})
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" })
}

// sift keeps the places that may be shown. The note counts none in a file that a rule or its secrecy hides.
func (s *sight) sift(all []lookup.Place) (shown []lookup.Place, note string) {
	var notes []string
	outside, secrets := 0, false
	for _, at := range all {
		file := workspace.Entry{Path: at.Path, Target: at.Path}
		switch {
		case at.IsFile() && s.shows(file):
			shown = append(shown, at)
		case !at.IsFile() || !workspace.Holds(s.files.Root(), at.Path):
			outside++
		default:
			secrets = secrets || s.hides(file)
		}
	}
	if outside > 0 {
		notes = append(notes, "Left out "+english.Plural(outside, "place", "")+" outside the workspace.")
	}
	if secrets {
		notes = append(notes, "Left out files that may hold secrets.")
	}
	if s.restrictsReading() {
		notes = append(notes, "The user's permission rules may have kept paths out of this answer.")
	}
	return shown, paragraphs(notes...)
}

func (s *sight) restrictsReading() bool {
	isRead := func(rule string) bool { return strings.HasPrefix(strings.ToLower(rule), "read") }
	return slices.ContainsFunc(s.rules.Ask, isRead) || slices.ContainsFunc(s.rules.Deny, isRead)
}

// list shows places, which the model may see, as path:line: text.
func (q inquiry) list(places []lookup.Place, limit int, one, many string) Result {
	listed := q.lines(places, limit)
	result := Result{Text: listed.text.String(), locations: listed.locations}
	result.summary = english.Plural(len(places), one, many)
	switch {
	case len(places) == 0:
		result.summary, result.Note = "no "+many, "The language server knows no "+many+" here."
	case listed.more:
		result.Note = fmt.Sprintf("These are the first %d of %s.", listed.n, result.summary)
	}
	return result
}

func (q inquiry) lines(places []lookup.Place, limit int) *found {
	listed := &found{limit: limit}
	// The name may lie far into a long line.
	word := &matcher{re: regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(lookup.Word(q.query.Name), "")))}
	linesOf := map[string][]string{}
	for _, at := range places {
		if linesOf[at.Path] == nil {
			text, _ := q.Text(at.Path) // A place without its text is still worth knowing.
			linesOf[at.Path] = strings.Split(q.masker(at.Path, []byte(text)).Mask(text), "\n")
		}
		shown := state.Location{Path: at.Path, Line: at.Line}
		if at.IsFile() {
			shown.Path = q.Turn.Files.Display(at.Path)
		}
		text := ""
		if lines := linesOf[at.Path]; at.Line <= len(lines) {
			text = word.excerpt(strings.TrimSpace(lines[at.Line-1]))
		}
		if !listed.add(fmt.Sprintf("%s:%d: %s\n", shown.Path, shown.Line, text), shown) {
			break
		}
	}
	return listed
}
