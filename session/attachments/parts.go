package attachments

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/session/policy"
	"agentls/session/state"
)

// maxEntries is how many names of a folder go along with a prompt.
const maxEntries = 200

// cutToLines returns an attachment's lines, and ends its range where the file ends.
func cutToLines(content []byte, attachment *state.Attachment) ([]byte, error) {
	lines := slices.Collect(bytes.Lines(content))
	if attachment.StartLine > max(len(lines), 1) {
		return nil, fmt.Errorf("it has %s, so there is no line %d",
			english.Plural(len(lines), "line", ""), attachment.StartLine)
	}
	attachment.EndLine = min(max(attachment.StartLine, attachment.EndLine), len(lines))
	return bytes.Join(lines[attachment.StartLine-1:attachment.EndLine], nil), nil
}

// list returns the names in a folder, but for those that a rule keeps from the agent.
func (p Prompt) list(folder string) ([]byte, error) {
	entries, err := os.ReadDir(folder)
	var names []string
	for i, entry := range entries {
		if len(names) == maxEntries {
			names = append(names, fmt.Sprintf("(and up to %d more)", len(entries)-i))
			break
		}
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if !p.judge(filepath.Join(folder, name)).Restricted() {
			names = append(names, name)
		}
	}
	return []byte(strings.Join(names, "\n")), err
}

// missing says that a file is not there, and names the one that was likely meant.
func (p Prompt) missing(name string) error {
	files := p.Masks.Files
	for _, near := range files.Near(p.Masks.Config.Env, files.Resolve(name)) {
		if p.judge(near).Decision == policy.Allow {
			return fmt.Errorf("there is no such file; did you mean %s?", near)
		}
	}
	return errors.New("there is no such file")
}
