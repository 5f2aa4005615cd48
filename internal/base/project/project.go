// Package project finds the folders whose settings hold in a session's folder, and
// rewrites their rules so that they mean the same there.
package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Place is where a session works. Its paths are absolute, with links resolved.
type Place struct {
	// Dir is the person's folder, also if the session works on a copy.
	Dir, Home string
	// Checkout and Copy are set for a session in a worktree: the top of the person's repository, and of the worktree.
	Checkout, Copy string
}

// Folders returns the folders from the top of the repository down to Dir, or Dir alone outside one.
func (p Place) Folders() []string {
	folders := []string{p.Dir}
	for top := Top(p.Dir, p.Home); top != "" && folders[0] != top; {
		folders = slices.Insert(folders, 0, filepath.Dir(folders[0]))
	}
	return folders
}

// Working returns the folder that stands for one of the person's in the session.
func (p Place) Working(folder string) string {
	rest, err := filepath.Rel(p.Checkout, folder)
	if p.Copy == "" || err != nil || !filepath.IsLocal(rest) {
		return folder
	}
	return filepath.Join(p.Copy, rest)
}

// Top returns the top of the repository that holds dir, or "". A submodule belongs to the repository around it.
// One at the home folder does not count: it keeps dotfiles, and is not the project of all that lies below.
func Top(dir, home string) string {
	top := nearestTop(dir, home)
	if top == "" || top == filepath.Dir(top) {
		return top
	}
	if outer := nearestTop(filepath.Dir(top), home); outer != "" && hasSubmodule(outer, top) {
		return Top(outer, home)
	}
	return top
}

func nearestTop(dir, home string) string {
	for ; dir != home; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

func hasSubmodule(top, dir string) bool {
	for line := range strings.Lines(readSmall(filepath.Join(top, ".gitmodules"))) {
		key, value, _ := strings.Cut(line, "=")
		path := strings.Trim(strings.TrimSpace(value), `"`)
		if strings.EqualFold(strings.TrimSpace(key), "path") && filepath.Join(top, path) == dir {
			return true
		}
	}
	return false
}

// MainCheckout returns the checkout that a linked git worktree was made from, or "" if top is no such worktree.
func MainCheckout(top string) string {
	own, linked := strings.CutPrefix(readSmall(filepath.Join(top, ".git")), "gitdir:")
	if !linked {
		return ""
	}
	own = from(top, strings.TrimSpace(own))
	common := strings.TrimSpace(readSmall(filepath.Join(own, "commondir")))
	if common == "" || filepath.Base(from(own, common)) != ".git" {
		return ""
	}
	return filepath.Dir(from(own, common))
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// readSmall returns "" for all but a small plain file, since a folder may hold a link to a device or a pipe.
func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	content, _ := os.ReadFile(path)
	return string(content)
}
