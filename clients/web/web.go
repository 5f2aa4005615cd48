// Package web holds the page for browsers. `make generate` builds dist from src, and it is committed
// so that `go install` needs no Node.js.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var built embed.FS

// Files returns the page's files, by the paths under which they are served.
func Files() fs.FS {
	files, _ := fs.Sub(built, "dist") // It fails only for a malformed name.
	return files
}
