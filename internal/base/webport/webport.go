// Package webport remembers the port of the web page. Browsers keep their credentials with the origin, so the page
// must come back on the same port, and nothing that an agent runs may be given it.
package webport

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"agentls/internal/base/wholefile"
)

// Default is the port that the page tries first.
const Default = 7427

// Folder is where the page's files lie within the data folder.
const Folder = "web"

func path(dataDir string) string { return filepath.Join(dataDir, Folder, "port") }

// Last returns the port that the page has had last, or 0.
func Last(dataDir string) int {
	text, _ := os.ReadFile(path(dataDir)) // The page has never been on, most likely.
	port, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 16)
	if err != nil {
		return 0
	}
	return int(port)
}

// Remember records the page's port. The folder must exist.
func Remember(dataDir string, port int) error {
	return wholefile.Write(path(dataDir), []byte(strconv.Itoa(port)+"\n"), 0o600)
}
