package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

// file is one of the page's, ready to be sent.
type file struct {
	kind, digest   string
	plain, gzipped []byte
}

// loadFiles returns the files by their paths in an address.
func loadFiles(dir fs.FS) (map[string]file, error) {
	files := map[string]file{}
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		plain, err := fs.ReadFile(dir, name)
		var gzipped bytes.Buffer
		packer, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression) // None of these can fail in memory.
		_, _ = packer.Write(plain)
		_ = packer.Close()
		files["/"+name] = file{kindOf(name), fmt.Sprintf("%.12x", sha256.Sum256(plain)), plain, gzipped.Bytes()}
		return err
	})
	files["/"] = files["/index.html"]
	return files, err
}

// kindOf does not ask package mime, whose answers follow the machine's own tables. A wrong one stops a script.
func kindOf(name string) string {
	return cmp.Or(map[string]string{
		".html":        "text/html; charset=utf-8",
		".js":          "text/javascript; charset=utf-8",
		".css":         "text/css; charset=utf-8",
		".txt":         "text/plain; charset=utf-8",
		".json":        "application/json",
		".webmanifest": "application/manifest+json",
		".svg":         "image/svg+xml",
		".png":         "image/png",
		".woff2":       "font/woff2",
	}[path.Ext(name)], "application/octet-stream")
}

func (s *site) serveFile(w http.ResponseWriter, r *http.Request) {
	f, found := s.files[r.URL.Path]
	if !found {
		answer(w, http.StatusNotFound, map[string]string{"message": "The page has no such file."})
		return
	}
	header := w.Header()
	header.Set("Content-Type", f.kind)
	header.Set("Cache-Control", "no-cache") // The browser asks each time, so an upgrade shows at once.
	header.Set("Vary", "Accept-Encoding")
	body, tag := f.plain, f.digest
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") && len(f.gzipped) < len(f.plain) {
		body, tag = f.gzipped, f.digest+"-gzip"
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("ETag", strconv.Quote(tag))
	r.Header.Del("Range") // No file is long enough for it.
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
