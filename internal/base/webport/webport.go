// Package webport remembers the ports of the web page. Browsers keep their credentials with the origin, so the page
// must come back on the same port, and nothing that an agent runs may be given one that it has had.
package webport

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/wholefile"
)

// Default is the port that the page tries first.
const Default = 7427

// Folder is where the page's files lie within the data folder.
const Folder = "web"

func path(dataDir string) string { return filepath.Join(dataDir, Folder, "ports") }

// used returns the ports that the page has had, the latest first.
func used(dataDir string) []string {
	text, _ := os.ReadFile(path(dataDir)) // The page has never been on, most likely.
	return strings.Fields(string(text))
}

// Last returns the port that the page has had last, or 0.
func Last(dataDir string) int {
	for _, text := range used(dataDir) {
		if port, err := strconv.ParseUint(text, 10, 16); err == nil {
			return int(port)
		}
	}
	return 0
}

// Remember records the page's port. The folder must exist.
func Remember(dataDir string, port int) error {
	latest := strconv.Itoa(port)
	earlier := slices.DeleteFunc(used(dataDir), func(text string) bool { return text == latest })
	return wholefile.Write(path(dataDir), []byte(strings.Join(slices.Insert(earlier, 0, latest), "\n")+"\n"), 0o600)
}

// Reserved tells whether the page has had a port, or would take it with this value of web.listen.
func Reserved(dataDir, listen string, port int) bool {
	_, set, _ := net.SplitHostPort(strings.TrimSpace(listen))
	return port == Default || slices.Contains(append(used(dataDir), set), strconv.Itoa(port))
}
