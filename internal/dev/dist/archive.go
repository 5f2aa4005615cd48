package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing/fstest"
	"time"
)

type archiver struct {
	suffix string
	write  func(io.Writer, fs.FS) error
}

// writeArchive packs files and folders into one folder that is named as the archive is.
func writeArchive(name string, format archiver, sources ...string) error {
	// A tree in memory keeps the builder's user name and umask out of the archive.
	now := time.Now()
	top := filepath.Base(name)
	tree := fstest.MapFS{top: {Mode: fs.ModeDir | 0o755, ModTime: now}}
	for _, source := range sources {
		parent := os.DirFS(filepath.Dir(source))
		err := fs.WalkDir(parent, filepath.Base(source), func(name string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			file := &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: now}
			if !entry.IsDir() {
				file.Mode = 0o644
				if name == "agentls" {
					file.Mode = 0o755
				}
				file.Data, err = fs.ReadFile(parent, name)
			}
			tree[path.Join(top, name)] = file
			return err
		})
		if err != nil {
			return err
		}
	}
	var archive bytes.Buffer
	if err := format.write(&archive, tree); err != nil {
		return err
	}
	return os.WriteFile(name+format.suffix, archive.Bytes(), 0o644)
}

func writeTarGz(w io.Writer, tree fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(tree), archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, tree fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(tree), archive.Close())
}

// writeChecksums lists a folder's files in the format that `sha256sum -c` reads.
func writeChecksums(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var sums []byte
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), entry.Name())
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}
