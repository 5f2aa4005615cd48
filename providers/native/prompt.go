package native

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentls/session"
	"agentls/session/policy"
)

//go:embed prompt.md
var basePrompt string

const (
	instructionsName = "AGENTS.md"
	maxInstructions  = 64 << 10
)

// systemPrompt is the same for each turn of a session, so that providers' caches
// hit, until someone edits an AGENTS.md.
func systemPrompt(turn *session.Turn) string {
	var prompt strings.Builder
	prompt.WriteString(basePrompt)
	fmt.Fprintf(&prompt, "\n# Environment\n\n- Folder: %s (relative paths and commands start here)\n- System: %s\n- The session began on %s\n",
		turn.Cwd, runtime.GOOS, time.UnixMilli(turn.Session.CreatedAt).Format(time.DateOnly))

	heading := "\n# Instructions from the user and the project\n\nFollow these. Where they disagree, a later file wins.\n"
	for _, path := range instructionFiles(turn) {
		text, err := readInstructions(path)
		if err != nil {
			turn.Notice(fmt.Sprintf("The model was not given %s: %v.", turn.Files.Display(path), err))
		} else if text != "" {
			fmt.Fprintf(&prompt, "%s\n<instructions path=%q>\n%s\n</instructions>\n", heading, path, text)
			heading = ""
		}
	}
	return prompt.String()
}

// instructionFiles returns the user's AGENTS.md, then the project's from the
// repository's root down to the session's folder.
func instructionFiles(turn *session.Turn) []string {
	var files []string
	if path := findInstructions(turn.Env.ConfigDir()); path != "" {
		files = append(files, path)
	}
	folders := projectFolders(turn.Files.Resolve("."))
	for _, folder := range folders {
		path := findInstructions(folder)
		if path == "" {
			continue
		}
		// A cloned repository must not send a file from elsewhere to the model through a link.
		target := turn.Files.Resolve(path)
		inside, err := filepath.Rel(folders[0], target)
		switch {
		case err != nil || !filepath.IsLocal(inside):
			turn.Notice(fmt.Sprintf("The model was not given %s: it links to a file outside the project.", turn.Files.Display(path)))
		case turn.Policy().Judge(policy.Action{Kind: policy.Read, Target: target}).Decision != policy.Deny:
			files = append(files, path)
		}
	}
	return files
}

// projectFolders returns the folders from the repository's root down to dir, or
// dir alone outside a repository.
func projectFolders(dir string) []string {
	var folders []string
	for folder := dir; ; folder = filepath.Dir(folder) {
		folders = slices.Insert(folders, 0, folder)
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folders
		}
		if folder == filepath.Dir(folder) {
			return []string{dir}
		}
	}
}

// findInstructions returns the path of a folder's AGENTS.md, in any case, or "".
func findInstructions(folder string) string {
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed has none
	for _, entry := range entries {
		if !entry.IsDir() && strings.EqualFold(entry.Name(), instructionsName) {
			return filepath.Join(folder, entry.Name())
		}
	}
	return ""
}

func readInstructions(path string) (string, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > maxInstructions:
		return "", fmt.Errorf("it must be a text file of at most %d KiB", maxInstructions>>10)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), err
}
