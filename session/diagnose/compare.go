package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"agentls/internal/base/lazy"
	"agentls/session/language"
	"agentls/session/state"
	"agentls/session/workspace"
)

// finding is an error, with what tells it from others when lines move.
type finding struct {
	language.Diagnostic
	// gist is its message without the places that it names, and code is the text of its line.
	gist, code string
}

var place = lazy.Regexp(`(:|\b[Ll]ine )\d+`)

// errorsIn returns a report's errors by path, in the order of their lines.
func errorsIn(files *workspace.Workspace, report language.Report) map[string][]finding {
	byPath, known := map[string][]finding{}, map[language.Diagnostic]bool{}
	for _, d := range report.Diagnostics {
		if d.Severity <= 1 && !known[d] { // Without their columns, two on one line may read the same.
			known[d] = true
			gist := place().ReplaceAllString(d.Message, "$1")
			byPath[d.Path] = append(byPath[d.Path], finding{Diagnostic: d, gist: gist})
		}
	}
	for path, found := range byPath {
		slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(a.Line, b.Line) })
		content, _ := files.ReadText(path) // Without its code, an error is known by its message.
		lines := strings.Split(workspace.Plain(string(content)), "\n")
		for i, f := range found {
			if f.Line >= 1 && f.Line <= len(lines) {
				found[i].code = strings.Clone(strings.TrimSpace(lines[f.Line-1]))
			}
		}
	}
	return byPath
}

// without returns the errors that are not old. Of several with one message, the old ones are those on the same code.
func without(now, old []finding) []finding {
	type key struct{ gist, code string }
	exact, alike := map[key]int{}, map[string]int{}
	for _, f := range old {
		exact[key{f.gist, f.code}]++
		alike[f.gist]++
	}
	now = slices.DeleteFunc(slices.Clone(now), func(f finding) bool {
		if exact[key{f.gist, f.code}]--; exact[key{f.gist, f.code}] < 0 {
			return false
		}
		alike[f.gist]--
		return true
	})
	return slices.DeleteFunc(now, func(f finding) bool {
		alike[f.gist]--
		return alike[f.gist] >= 0
	})
}

// compare returns what a report has that is news. In a file that no server had looked at before the edits, only the
// errors on lines that they wrote, or with a name that they touched, are news, and even those are uncertain.
// So are all in a Go file that a wide edit can break, since those may lie far from any such name.
func (c *Checker) compare(w *watch, report language.Report) News {
	news := News{several: w.edits > 1}
	byPath := errorsIn(c.Files, report)
	paths := slices.Sorted(maps.Keys(byPath))
	isEdited := func(path string) bool { return slices.Contains(w.edited, path) }
	paths = slices.Concat(w.edited, slices.DeleteFunc(paths, isEdited)) // A cut leaves the nearest.
	readable := c.readable()
	var sure, unsure []finding
	for _, path := range paths {
		stale := report.Partial != "" && !slices.Contains(report.Checked, path)
		before := w.of(path)
		fresh := without(byPath[path], before.old)
		if stale || len(fresh) == 0 || !readable(path) {
			continue
		}
		far := w.look != nil && w.look.far[path]
		for _, f := range fresh {
			switch {
			case before.sure:
				sure = append(sure, f)
			case far || w.written[line{path, f.code}] || w.words.anyIn(f.code):
				unsure = append(unsure, f)
			case before.asked:
				news.unrelated++
			}
		}
	}
	news.found, news.certain = slices.Concat(sure, unsure), len(sure)
	news.Errors = c.problems(news.found[:min(len(news.found), maxTold)], len(sure))
	return news
}

// problems returns errors as people see them. The first are certain.
func (c *Checker) problems(found []finding, certain int) (problems []state.EditError) {
	if len(found) == 0 {
		return nil
	}
	masker := c.Masker()
	for i, f := range found {
		problems = append(problems, state.EditError{
			Path: c.Files.Display(f.Path), Line: f.Line, Message: message(masker, f.Diagnostic),
			Uncertain: i >= certain,
		})
	}
	return problems
}

// told keeps errors from being told twice.
func (w *watch) told(found []finding) {
	for _, f := range found {
		known := w.of(f.Path)
		known.old = append(known.old, f)
		w.files[f.Path] = known
	}
}
