package boundary

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"agentls/internal/base/environ"
	"agentls/session/workspace"
)

// cache is where a program keeps what it has downloaded or built.
type cache struct {
	// variable moves it from its place in the home folder.
	variable, inHome string
	// programs use it, from the PATH or the workspace. If one of them is installed, a missing cache
	// is made, since only a folder that exists can be overlaid.
	programs []string
}

var knownCaches = []cache{
	{"XDG_CACHE_HOME", ".cache", []string{"sh"}},
	{"npm_config_cache", ".npm", []string{"npm"}},
	{"PNPM_HOME", ".local/share/pnpm", []string{"pnpm"}},
	{"", ".yarn", []string{"yarn"}},
	{"BUN_INSTALL", ".bun", []string{"bun"}},
	{"GOCACHE", "", []string{"go"}},
	{"GOMODCACHE", "", []string{"go"}},
	{"GOPATH", "go", []string{"go"}},
	{"CARGO_HOME", ".cargo", []string{"cargo"}},
	{"", ".m2", []string{"mvn", "./mvnw"}},
	{"GRADLE_USER_HOME", ".gradle", []string{"gradle", "./gradlew"}},
	{"", ".nuget", []string{"dotnet"}},
	{"PIP_CACHE_DIR", "", []string{"sh"}},
	{"UV_CACHE_DIR", "", []string{"sh"}},
}

// caches returns those that exist, none of them inside another or in the workspace.
func caches(env environ.Env, dir string) (found []string) {
	for _, c := range knownCaches {
		path := c.place(env)
		// Go takes a GOPATH that holds the workspace for granted, and fills only this part of it.
		if c.variable == "GOPATH" {
			path = filepath.Join(filepath.SplitList(path)[0], "pkg")
		}
		if !filepath.IsAbs(path) || workspace.Holds(dir, path) || workspace.Holds(path, env.Home()) {
			continue
		}
		_, err := os.Stat(path)
		if err != nil && c.needed(env, dir) {
			err = os.MkdirAll(path, 0o700)
		}
		if err == nil {
			found = append(found, path)
		}
	}
	slices.Sort(found)
	found = slices.Compact(found)
	return slices.DeleteFunc(slices.Clone(found), func(path string) bool {
		inside := func(other string) bool { return other != path && workspace.Holds(other, path) }
		return slices.ContainsFunc(found, inside)
	})
}

func (c cache) place(env environ.Env) string {
	if moved := env.Get(c.variable); c.variable != "" && filepath.IsAbs(moved) {
		return filepath.Clean(moved)
	}
	if c.inHome == "" {
		return ""
	}
	return filepath.Join(env.Home(), c.inHome)
}

func (c cache) needed(env environ.Env, dir string) bool {
	return slices.ContainsFunc(c.programs, func(program string) bool {
		if filepath.Base(program) != program {
			program = filepath.Join(dir, program)
		}
		_, err := env.LookPath(program)
		return err == nil
	})
}

func temporaryFolder(env environ.Env) string {
	dir := env.Get("TMPDIR")
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
		dir = ""
	}
	return cmp.Or(dir, "/tmp")
}

// temporaryCaches returns where the person's Node.js and its tools keep compiled code.
// Confined programs do not need them, since they have a TMPDIR of their own.
func temporaryCaches(env environ.Env) (paths []string) {
	uid := strconv.Itoa(os.Getuid())
	jest := "jest_" + strconv.FormatInt(int64(os.Getuid()), 36)
	for _, name := range []string{"node-compile-cache", "v8-compile-cache-" + uid, "tsx-" + uid, jest} {
		paths = append(paths, filepath.Join(temporaryFolder(env), name))
	}
	return paths
}
