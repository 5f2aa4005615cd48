package worktree

import (
	"errors"
	"io/fs"
	"path/filepath"

	"agentls/session/checkpoint"
	"agentls/session/writer"
)

// Past these, ignored files are taken for dependencies or build output, and not kept.
const (
	maxIgnoredFiles = 200
	maxIgnoredBytes = 64 << 20
)

// Leftovers is what would go with the worktree, and the checkout does not have.
type Leftovers struct {
	Files []writer.File
	// TooMuch names the files and folders that are not among those.
	TooMuch []string
}

// Leftovers reads the files of a result that differ from the checkout's, and the ignored ones.
func (g Git) Leftovers(r Result) (left Leftovers) {
	files, bytes := 0, int64(0)
	for _, name := range r.Ignored {
		paths, size, err := filesIn(filepath.Join(g.Dir, name), maxIgnoredFiles-files, maxIgnoredBytes-bytes)
		if err != nil {
			left.TooMuch = append(left.TooMuch, name)
			continue
		}
		files += len(paths)
		bytes += size
		for _, path := range paths {
			g.addLeftover(&left, path)
		}
	}
	for _, f := range r.Files {
		g.addLeftover(&left, filepath.Join(g.Dir, f.path))
	}
	return left
}

func (g Git) addLeftover(left *Leftovers, path string) {
	rel, _ := filepath.Rel(g.Dir, path) // It lies there.
	ours, _ := checkpoint.Read(filepath.Join(g.Checkout, rel))
	if version, err := checkpoint.Read(path); err != nil {
		left.TooMuch = append(left.TooMuch, filepath.ToSlash(rel))
	} else if version.Digest != "" && !version.HoldsSame(ours) {
		left.Files = append(left.Files, writer.File{Path: path, Version: version})
	}
}

// filesIn returns the files and links at or below a path, and fails once they pass a limit.
func filesIn(top string, maxFiles int, maxBytes int64) (paths []string, size int64, err error) {
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&^fs.ModeSymlink != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		paths = append(paths, path)
		size += info.Size()
		if len(paths) > maxFiles || size > maxBytes {
			return errors.New("too much")
		}
		return nil
	})
	return paths, size, err
}
