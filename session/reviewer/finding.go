package reviewer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/lazy"
	"agentls/session/comments"
)

var (
	numbers     = lazy.Regexp(`\d+`)
	placeSuffix = lazy.Regexp(`(?::|#L)(\d+(?:-L?\d+)?)(?::\d+)?$`)
)

// field returns the value of the first of some names that an object has, in any case and with or without "_".
func field(object map[string]any, names ...string) any {
	for _, name := range names {
		for key, value := range object {
			if strings.EqualFold(strings.ReplaceAll(key, "_", ""), name) && value != nil {
				return value
			}
		}
	}
	return nil
}

func findingOf(entry any) (f comments.Finding, ok bool) {
	object, _ := entry.(map[string]any)
	text := func(names ...string) string {
		value, _ := field(object, names...).(string)
		return strings.TrimSpace(value)
	}
	parts := []string{
		text("title", "summary"), text("text", "message", "comment", "body", "description", "issue", "problem"),
		text("suggestion", "fix", "recommendation"),
	}
	f.Text = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
	f.Path, f.Code = text("path", "file", "filePath", "fileName", "location"), text("code", "quote", "snippet")
	f.Severity = severityOf(fmt.Sprint(field(object, "severity", "level", "priority")))

	// A line may come as 12, "12", "12-14" or [12, 14], or after the path.
	line := field(object, "line", "startLine", "lineNumber", "lines", "lineRange")
	lines := fmt.Sprint(line, " ", field(object, "endLine"))
	if match := placeSuffix().FindStringSubmatch(f.Path); match != nil {
		f.Path = strings.TrimSuffix(f.Path, match[0])
		if !numbers().MatchString(lines) {
			lines = match[1]
		}
	}
	if found := numbers().FindAllString(lines, 2); len(found) > 0 {
		first, _ := strconv.Atoi(found[0]) // One that is too large is the largest there is.
		last, _ := strconv.Atoi(found[len(found)-1])
		f.Line, f.EndLine = min(first, cmp.Or(last, first)), max(first, last)
	}
	return f, f.Text != "" && f.Path != ""
}

// severityOf returns LSP's number for a word. One that is unknown is a warning.
func severityOf(word string) int {
	for i, words := range []string{
		"1 error critical blocker high major bug p0 p1",
		"2 warning medium p2",
		"3 information info note low minor p3",
		"4 hint nit suggestion style",
	} {
		if slices.Contains(strings.Fields(words), strings.ToLower(word)) {
			return i + 1
		}
	}
	return 2
}
