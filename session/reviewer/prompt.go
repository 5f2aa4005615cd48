package reviewer

import (
	_ "embed"
	"fmt"
	"strings"

	"agentls/internal/base/safetext"
	"agentls/session/scope"
)

//go:embed prompt.md
var instructions string

// maxPatches is how many bytes of diffs a reviewer is given. It is told to read the other files.
const maxPatches = 160 << 10

// prompt returns what a reviewer is asked, and how many files' diffs that lacks in whole or in part.
func prompt(changes scope.Changes, focus string) (_ string, lacking int) {
	var text strings.Builder
	text.WriteString(instructions)
	if focus != "" {
		text.WriteString("\nThe user asks you to look above all at this: " + focus + "\n")
	}
	fmt.Fprintf(&text, "\n# These are %s\n", scope.Describe(changes.Scope))
	room := maxPatches
	for _, file := range changes.Files {
		diff := file.Diff
		switch {
		case diff.Created:
			diff.AddRemark("new")
		case diff.Deleted:
			diff.AddRemark("deleted")
		}
		patch := numbered(diff.Patch)
		if len(patch) > room {
			patch, diff.Cut = "", true
			diff.AddRemark("there is no room for its diff, so read the file")
		}
		if diff.Cut {
			lacking++
		}
		room -= len(patch)
		fmt.Fprintf(&text, "\n## %s\n\n+%d -%d %s\n", safetext.Line(diff.Path), diff.Added, diff.Removed, diff.Remark)
		if patch != "" {
			text.WriteString("\n" + safetext.Fenced("", patch) + "\n")
		}
	}
	return text.String() + changes.Remark, lacking
}

// numbered puts before each line of a patch its number in the new text, since models cannot count them.
func numbered(patch string) string {
	var text strings.Builder
	number := 0
	for line := range strings.Lines(patch) {
		switch line[0] {
		case '@':
			_, after, _ := strings.Cut(line, " +")
			_, _ = fmt.Sscanf(after, "%d", &number) // Each hunk's header has one.
			text.WriteString(line)
		case '+', ' ':
			fmt.Fprintf(&text, "%5d %s", number, line)
			number++
		default:
			text.WriteString("      " + line)
		}
	}
	return text.String()
}
