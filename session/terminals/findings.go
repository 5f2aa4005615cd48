package terminals

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/lazy"
	"agentls/session/state"
)

const maxFindings = 100

// placePattern matches a.go:3:7, a.ts(3,7) and Python's File "a.py", line 3.
var placePattern = lazy.Regexp(`(?:File "([^"]+)", line |((?:\b[A-Za-z]:)?[^\s:()'"]+)(?::(?: line )?|\())` +
	`(\d+)(?:[:,](\d+))?\)?[:,]?`)

// findings returns the places that output names in files which exist, seen from dir.
func findings(output, dir string) (found []state.Finding) {
	lines := strings.Split(output, "\n")
	for i := 0; i < len(lines) && len(found) < maxFindings; {
		var finding state.Finding
		var ok bool
		if stack, isTrace := traceAt(lines, i); isTrace {
			finding, ok = stack.finding(dir)
			// Node names the place above the trace too, with no word of what is wrong.
			found = slices.DeleteFunc(found, func(f state.Finding) bool {
				return f.Path == finding.Path && f.Line == finding.Line && f.Column == 0 && finding.Column > 0
			})
			i = stack.end
		} else {
			line := strings.TrimSpace(lines[i])
			finding, ok = findingIn(line, dir)
			// Rust, for one, says what is wrong on the line before.
			finding.Message = cmp.Or(finding.Message, strings.TrimSpace(lines[max(i-1, 0)]), line)
			i++
		}
		if ok && !slices.Contains(found, finding) {
			found = append(found, finding)
		}
	}
	return found
}

func findingIn(line, dir string) (state.Finding, bool) {
	for _, match := range placePattern().FindAllStringSubmatch(line, 4) {
		before, after, _ := strings.Cut(line, match[0])
		// A name with spaces counts when it starts the line.
		for _, path := range []string{before + match[2], match[1] + match[2]} {
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			row, _ := strconv.Atoi(match[3])
			column, _ := strconv.Atoi(match[4])
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && row > 0 {
				message := strings.TrimLeft(after, " -")
				return state.Finding{Path: path, Line: row, Column: column, Message: message}, true
			}
		}
	}
	return state.Finding{}, false
}
