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
	previous := ""
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if finding, ok := findingIn(line, dir); ok && len(found) < maxFindings {
			// Rust, for one, says what is wrong on the line before.
			finding.Message = cmp.Or(finding.Message, previous, line)
			if !slices.Contains(found, finding) {
				found = append(found, finding)
			}
		}
		previous = line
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
