// Package project finds the folders whose settings hold in a session's folder, and
// rewrites their rules so that they mean the same there.
package project

import (
	"path/filepath"
	"slices"

	"agentls/internal/base/repo"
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
	for top := Root(p.Dir, p.Home); top != "" && folders[0] != top; {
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

// Root returns the top of the repository that counts as a folder's project, or "". A submodule belongs to the
// repository around it. One at or above the home folder keeps dotfiles, and is not the project of all that lies below.
func Root(dir, home string) string {
	top := repo.Top(dir)
	if !repo.IsTop(top) || dir == home || slices.Contains(repo.Above(dir), home) {
		return ""
	}
	if parent := filepath.Dir(top); parent != top {
		outer := Root(parent, home)
		if outer != "" && slices.Contains(repo.Submodules(repo.Top(parent)), top) {
			return outer
		}
	}
	return top
}
