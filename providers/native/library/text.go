// Package library reads the Markdown that people write for an agent: instructions,
// skills and commands. None of it starts a program or grants anything, so it needs no trust.
package library

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentls/session/workspace"
)

const maxSize = 64 << 10

// find returns the path of the first of these files that a folder has, in any case, or "".
func find(folder string, names ...string) string {
	entries, _ := os.ReadDir(folder) // A folder that cannot be listed has none.
	for _, name := range names {
		for _, entry := range entries {
			if !entry.IsDir() && strings.EqualFold(entry.Name(), name) {
				return filepath.Join(folder, entry.Name())
			}
		}
	}
	return ""
}

// ReadText reads a file that must lie in root, unless that is "": a cloned
// repository must not send a file from elsewhere to the model through a link.
func ReadText(path, root string) (string, error) {
	if root != "" && !workspace.Holds(root, workspace.RealPath(path)) {
		return "", errors.New("it links to a file outside the project")
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSize {
		return "", fmt.Errorf("it must be a text file of at most %d KiB", maxSize>>10)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)), err
}
