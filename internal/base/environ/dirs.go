package environ

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
)

// Home returns the user's home folder.
func (e Env) Home() string {
	if home := cmp.Or(e.Get("HOME"), e.Get("USERPROFILE")); home != "" {
		return home
	}
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return os.TempDir()
}

// ExpandHome puts the home folder in place of a path's leading "~/".
func (e Env) ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(e.Home(), rest)
	}
	return path
}

// ConfigDir returns the folder of the user's settings.
func (e Env) ConfigDir() string { return e.xdg("XDG_CONFIG_HOME", ".config") }

// DataDir returns the folder of the database and the locks.
func (e Env) DataDir() string { return e.xdg("XDG_DATA_HOME", ".local/share") }

// StateDir returns the folder of the logs.
func (e Env) StateDir() string { return e.xdg("XDG_STATE_HOME", ".local/state") }

// CacheHome returns the folder of all programs' caches.
func (e Env) CacheHome() string { return filepath.Dir(e.xdg("XDG_CACHE_HOME", ".cache")) }

// RuntimeDir returns the folder for sockets.
func (e Env) RuntimeDir() string {
	if dir := e.Get("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "agentls")
	}
	return filepath.Join(cmp.Or(e.Get("TMPDIR"), os.TempDir()), "agentls-"+strconv.Itoa(os.Getuid()))
}

// OwnDirs returns the folders of agentls's settings, data, logs and sockets.
func (e Env) OwnDirs() []string {
	return []string{e.ConfigDir(), e.DataDir(), e.StateDir(), e.RuntimeDir()}
}

// xdg follows the XDG rule that a relative path counts as unset.
func (e Env) xdg(variable, underHome string) string {
	if dir := e.Get(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "agentls")
	}
	return filepath.Join(e.Home(), underHome, "agentls")
}
