package needs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"agentls/session/workspace"
)

func (a Agent) home(names ...string) string {
	return filepath.Join(a.Env.Home(), filepath.Join(names...))
}

// place returns the path that a variable holds, or else the usual one.
func (a Agent) place(variable, usual string) string {
	if path := a.Env.ExpandHome(a.Env.Get(variable)); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return usual
}

func (a Agent) configHome(name string) string {
	return filepath.Join(a.place("XDG_CONFIG_HOME", a.home(".config")), name)
}

func (a Agent) dataHome(name string) string {
	return filepath.Join(a.place("XDG_DATA_HOME", a.home(".local", "share")), name)
}

// values returns the values of variables.
func (a Agent) values(names ...string) (values []string) {
	for _, name := range names {
		values = append(values, a.Env.Get(name))
	}
	return values
}

// on reports whether a variable switches something on.
func (a Agent) on(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(a.Env.Get(name))))
}

// in returns the paths in a folder of some names, which are separated by spaces.
func in(folder, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// read returns a file's text, or "". The agent itself reports settings that are missing or broken.
func read(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := os.ReadFile(path)
	return workspace.Plain(string(content))
}

// decode fills in what it can from JSON, which may have comments.
func decode(text string, into any) {
	if standard, err := hujson.Standardize([]byte(text + "\n")); err == nil {
		_ = json.Unmarshal(standard, into)
	}
}
