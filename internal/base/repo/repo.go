// Package repo knows how git lays a repository out on disk, and asks git what it tracks.
package repo

import (
	"os"
	"path/filepath"
	"strings"
)

// IsTop reports whether a folder is the top of a git work tree: its .git has a HEAD, or points elsewhere.
// Codex's sandbox leaves empty ones behind, even in /tmp.
func IsTop(dir string) bool {
	own := filepath.Join(dir, ".git")
	info, err := os.Stat(own)
	if err != nil {
		return false
	}
	if !info.IsDir() {
		return info.Size() > 0
	}
	_, err = os.Lstat(filepath.Join(own, "HEAD"))
	return err == nil
}

// Above returns the folders above dir in its repository, nearest first. Outside a repository there are none.
func Above(dir string) (parents []string) {
	for !IsTop(dir) {
		if filepath.Dir(dir) == dir {
			return nil
		}
		dir = filepath.Dir(dir)
		parents = append(parents, dir)
	}
	return parents
}

// Top returns the top of the nearest repository that holds a folder, or the folder itself if there is none.
func Top(dir string) string {
	if parents := Above(dir); parents != nil {
		return parents[len(parents)-1]
	}
	return dir
}

// Dirs returns the folder in which git keeps a work tree's own state, and the one that all its worktrees share.
func Dirs(top string) (own, common string) {
	own = filepath.Join(top, ".git")
	if pointer, ok := strings.CutPrefix(read(own), "gitdir:"); ok {
		own = from(top, pointer)
	}
	if pointer := read(filepath.Join(own, "commondir")); pointer != "" {
		return own, from(own, pointer)
	}
	return own, own
}

// MainCheckout returns the checkout that a linked worktree was made from, or "" if top is no such worktree.
func MainCheckout(top string) string {
	own, common := Dirs(top)
	checkout, name := filepath.Split(filepath.Clean(common))
	if own == filepath.Join(top, ".git") || own == common || name != ".git" {
		return ""
	}
	return filepath.Clean(checkout)
}

// Index returns the path that the index of a folder's repository has, if there is one.
func Index(dir string) string {
	own, _ := Dirs(Top(dir))
	return filepath.Join(own, "index")
}

// Excludes returns the path of a repository's private ignore file.
func Excludes(top string) string {
	_, common := Dirs(top)
	return filepath.Join(common, "info", "exclude")
}

var escaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")

// IgnorePattern returns the line of an ignore file that matches one path, given from where its rules start.
func IgnorePattern(path string) string { return "/" + escaper.Replace(path) }

// Stashes returns the ids of the stashes of the repository that holds a folder.
func Stashes(dir string) (ids []string) {
	_, common := Dirs(Top(dir))
	for line := range strings.Lines(read(filepath.Join(common, "logs", "refs", "stash"))) {
		if fields := strings.Fields(line); len(fields) > 1 {
			ids = append(ids, fields[1])
		}
	}
	return ids
}

// Submodules returns the folders that a repository's .gitmodules names.
func Submodules(top string) (dirs []string) {
	for line := range strings.Lines(read(filepath.Join(top, ".gitmodules"))) {
		if key, path, _ := strings.Cut(line, "="); strings.EqualFold(strings.TrimSpace(key), "path") {
			dirs = append(dirs, filepath.Join(top, strings.Trim(strings.TrimSpace(path), `"`)))
		}
	}
	return dirs
}

// from returns where a pointer in one of git's files leads. It does not clean it, since "link/.." is not ".".
func from(dir, pointer string) string {
	path := strings.TrimSpace(pointer)
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// read returns "" for all but a plain file of a sane size, since a folder may hold a link to a device or a pipe.
func read(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 16<<20 {
		return ""
	}
	content, _ := os.ReadFile(path)
	return string(content)
}
