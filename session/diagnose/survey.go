package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/safetext"
	"agentls/session/language"
	"agentls/session/secret"
)

const (
	// maxSurveyed bounds the files that the servers are shown at once.
	maxSurveyed = 100
	// surveyWait is longer than an edit's, since the model has asked.
	surveyWait = 20 * time.Second
	maxCauses  = 8
	noServer   = "no language server is installed or set up for that"
)

// Survey is what language servers find wrong in some files. Its texts are masked.
type Survey struct {
	// Diagnostics are those of any severity, the gravest first.
	Diagnostics []language.Diagnostic
	// Checked counts the files that a server has looked at.
	Checked int
	// Unchecked tells of the others: which they are, and why.
	Unchecked []string
	// Partial is as in language.Report.
	Partial string

	masker  secret.Masker
	display func(path string) string
}

// Survey has the servers look at these files. Of many, it takes the source files that changed last.
// The diagnostics are all that the servers hold, so the caller must choose among them.
func (c *Checker) Survey(ctx context.Context, paths []string) Survey {
	s := Survey{masker: c.Masker(), display: c.Files.Display}
	asked, causes := c.choose(paths)
	var report language.Report
	if len(asked) > 0 {
		report = c.ask(ctx, surveyWait, asked)
	}
	s.Partial = tidy(s.masker, report.Partial)
	checked := map[string]bool{}
	for _, path := range report.Checked {
		checked[path] = true
	}
	byCause := map[string][]string{}
	for _, path := range paths {
		if checked[path] {
			s.Checked++
			continue
		}
		cause := cmp.Or(causes[path], report.Unchecked[path], report.Partial, noServer)
		byCause[cause] = append(byCause[cause], path)
	}
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		s.Unchecked = append(s.Unchecked, s.name(byCause[cause])+": "+tidy(s.masker, cause))
	}
	s.Unchecked = cut.Few(s.Unchecked, maxCauses)
	s.Diagnostics = slices.SortedStableFunc(slices.Values(report.Diagnostics), func(a, b language.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return s
}

// choose returns the files to ask about, and why each other is left out.
func (c *Checker) choose(paths []string) (asked []string, causes map[string]string) {
	changed := map[string]int64{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && IsSource(path) {
			changed[path] = info.ModTime().Unix()
		}
	}
	newestFirst := func(a, b string) int { return cmp.Compare(changed[b], changed[a]) }
	causes = map[string]string{}
	for _, path := range slices.SortedStableFunc(slices.Values(paths), newestFirst) {
		if len(asked) == maxSurveyed {
			causes[path] = fmt.Sprintf("one call checks %d files, so name a smaller folder", maxSurveyed)
		} else if _, err := c.Files.ReadText(path); err != nil {
			causes[path] = "not readable as text"
		} else {
			asked = append(asked, path)
		}
	}
	return asked, causes
}

// name returns the name of one file, or the count and the endings of several.
func (s Survey) name(paths []string) string {
	if len(paths) == 1 {
		return safetext.Line(s.display(paths[0]))
	}
	endings := make([]string, len(paths))
	for i, path := range paths {
		endings[i] = safetext.Line(cmp.Or(filepath.Ext(path), filepath.Base(path)))
	}
	slices.Sort(endings)
	return english.Plural(len(paths), "file", "") + " (" + cut.Names(slices.Compact(endings), 6) + ")"
}

// Describe returns a diagnostic as a compiler would print it.
func (s Survey) Describe(d language.Diagnostic) string {
	severity := [...]string{"error", "warning", "information", "hint"}[min(max(d.Severity, 1), 4)-1]
	return fmt.Sprintf("%s:%d: %s: %s", safetext.Line(s.display(d.Path)), d.Line, severity, message(s.masker, d))
}
