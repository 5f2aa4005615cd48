package policy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentls/internal/base/lazy"
	"agentls/internal/base/repo"
)

var (
	// risky matches the settings by which a command that looks would run a program, fetch, or look elsewhere.
	risky = lazy.Regexp(`(?im)\[\s*(include|filter|pager|gpg)|` +
		`(^|\])\s*(fsmonitor|external|textconv|command|pager|showsignature|promisor|partialclone)\s*([=#;]|$)`)
	hooksPath = lazy.Regexp(`(?im)hookspath\s*=[ \t]*(.*?)\s*$`)
)

// HarmlessRepository tells whether git's looking commands run no other program in a folder.
// A repository's own settings may have come with an archive, and a clone may hold a bare repository as plain files.
// The person's global settings are their own choice, and are not checked.
func HarmlessRepository(dir string) bool {
	for ; !repo.IsTop(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err == nil {
			return false
		}
		if filepath.Dir(dir) == dir {
			return true
		}
	}
	own, common := repo.Dirs(dir)
	folders := slices.Compact([]string{own, common})
	for _, pattern := range []string{"modules/*/HEAD", "modules/*/*/HEAD", "modules/*/*/*/HEAD"} {
		for _, head := range glob(own, pattern) {
			folders = append(folders, filepath.Dir(under(own, head)))
		}
	}
	return all(folders, func(folder string) bool { return harmlessGitFolder(dir, folder) })
}

func harmlessGitFolder(top, folder string) bool {
	hooks := []string{under(folder, "hooks")}
	for _, name := range []string{"config", "config.worktree"} {
		config, _ := os.ReadFile(under(folder, name)) // Git cannot use what we cannot read.
		if risky().Match(config) {
			return false
		}
		for _, match := range hooksPath().FindAllSubmatch(config, -1) {
			if strings.ContainsAny(string(match[1]), "\"\\#;~%") {
				return false
			}
			hooks = append(hooks, under(top, string(match[1])))
		}
	}
	// Status and diff refresh the index, which runs this hook.
	return !slices.ContainsFunc(hooks, func(dir string) bool { return exists(under(dir, "post-index-change")) })
}

// tracksAny tells whether git tracks any of some files. If git does not answer, it may.
func (j judge) tracksAny(dir string, files []string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	listed, err := repo.Tracked(ctx, j.Env, dir, files...)
	return err != nil || len(listed) > 0
}
