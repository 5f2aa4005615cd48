package boundary

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/repo"
	"agentls/session/policy"
	"agentls/session/workspace"
)

// looking returns the place for a command that only looks: read-only, and with no network at all.
func looking(setup Setup, line string) *Program {
	box := setup.box()
	box.ReadOnly = true
	setup.hideSecrets(&box, false)
	if !policy.OnlyReads(line) {
		box.Hidden = append(box.Hidden, otherFiles(setup.Rules, line)...)
	}
	return newProgram(nil, setup, box, line)
}

// otherFiles returns the entries of the home folder, such as Documents, that a line does not need.
// The rules have judged the paths that it spells out, but it may compute more, as xargs does.
func otherFiles(rules policy.Rules, line string) (paths []string) {
	home := workspace.RealPath(rules.Home)
	if workspace.Holds(rules.Root, home) {
		return nil
	}
	needed := policy.Operands(line, rules.Root, rules.Home)
	needed = append(needed, rules.Root, repo.Index(rules.Root), filepath.Join(home, "go"))
	for _, entry := range rules.Env.Without("OLDPWD") { // Toolchains are named by PATH, JAVA_HOME and the like.
		_, value, _ := strings.Cut(entry, "=")
		needed = append(needed, filepath.SplitList(value)...)
	}
	entries, _ := os.ReadDir(home) // What we cannot list, no command can.
	settings := []string{".config/git", ".config/git/config"}
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 && strings.HasPrefix(entry.Name(), ".") {
			settings = append(settings, entry.Name())
		}
	}
	for _, name := range settings { // They may be links into a folder of dotfiles.
		needed = append(needed, workspace.RealPath(filepath.Join(home, name)))
	}
	for i, path := range needed {
		if rest, ok := workspace.Within(rules.Home, path); ok {
			needed[i] = filepath.Join(home, rest)
		}
	}
	for _, entry := range entries {
		path := filepath.Join(home, entry.Name())
		free := strings.HasPrefix(entry.Name(), ".") || entry.Type()&os.ModeSymlink != 0 ||
			slices.ContainsFunc(needed, func(place string) bool { return workspace.Holds(path, place) })
		if !free && (entry.IsDir() || len(paths) < maxHiddenFiles) {
			paths = append(paths, path)
		}
	}
	return paths
}

// maxHiddenFiles keeps an untidy home folder from costing a mount for each of its files.
const maxHiddenFiles = 100

// forLooking points programs that cannot read without writing at the one folder that is the command's own.
func forLooking(env environ.Env) environ.Env {
	const own = "/dev/shm"
	if _, err := os.Stat(cmp.Or(env.Get("GOCACHE"), filepath.Join(env.CacheHome(), "go-build"))); err != nil {
		env = env.With("GOCACHE", own+"/go-build")
	}
	return env.With("TMPDIR", own).With("npm_config_logs_dir", own).With("UV_NO_CACHE", "1")
}
