package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/webport"
	"agentls/session/workspace"
)

// Protected lists the names in a folder that can loosen the rules, or have another program run code
// unasked: git, an editor, a shell or an agent. Tools ask before they change one, and confined commands cannot.
func Protected() []string {
	return []string{
		".git", ".agentls", ".mcp.json", ".envrc",
		".vscode", ".idea", ".zed", ".helix", ".devcontainer",
		".nvim.lua", ".nvimrc", ".exrc", ".lazy.lua", ".dir-locals.el",
		".claude", ".claude.json", ".codex", ".gemini", ".cursor", ".opencode", "opencode.json", "opencode.jsonc",
		".github/hooks", ".github/copilot", ".github/mcp.json",
	}
}

// edit judges a change to a file. Where the person is asked about a protected one, it tells them so.
func (j judge) edit(path string) Verdict {
	path = under(j.Root, path)
	verdict := j.file(Edit, path)
	if verdict.Decision == Ask && verdict.Why == "" && j.protects(path, workspace.RealPath(path)) {
		verdict.Why = "This file is protected: a change to it can loosen the rules, or run code later"
	}
	return verdict
}

// letsBrowsersIn tells whether a resolved path is among the web page's files. An agent that added a device there
// could approve itself.
func (j judge) letsBrowsersIn(target string) bool {
	folder := filepath.Join(j.Env.DataDir(), webport.Folder)
	// The name comes first, since most paths then need no look at the disk.
	return strings.Contains(fold(target), webport.Folder) &&
		workspace.Holds(fold(workspace.RealPath(folder)), fold(target))
}

// protects tells whether a path is protected as it is written, or where its links lead.
func (j judge) protects(written, target string) bool {
	return j.isProtected(target) || j.isProtected(filepath.Clean(written))
}

// isProtected tells whether a file has a protected name, at any depth, or lies in one of agentls's own folders.
func (j judge) isProtected(file string) bool {
	for _, folder := range j.protectedFolders() {
		if workspace.Holds(folder, fold(file)) {
			return true
		}
	}
	if rest, inside := workspace.Within(j.root, file); inside {
		file = rest
	}
	return HasProtectedName(file)
}

// findProtectedFolders returns them resolved and folded.
func (j judge) findProtectedFolders() []string {
	folders := slices.Clone(j.Own)
	for _, name := range Protected() {
		path := filepath.Join(j.root, name)
		if isLink(path) || strings.Contains(name, "/") && isLink(filepath.Dir(path)) {
			folders = append(folders, path) // What it leads to is protected too.
		}
	}
	for i, folder := range folders {
		folders[i] = fold(workspace.RealPath(folder))
	}
	return folders
}

// HasProtectedName tells whether a path leads through one of those names, in any case.
func HasProtectedName(path string) bool {
	parts := "/" + strings.ToLower(filepath.ToSlash(path)) + "/"
	return slices.ContainsFunc(Protected(), func(name string) bool { return strings.Contains(parts, "/"+name+"/") })
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
