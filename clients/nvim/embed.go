// Package nvim holds the Neovim plugin, so that a binary can install the one of its own version.
package nvim

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"agentls/internal/base/environ"
)

//go:embed doc lua plugin syntax
var plugin embed.FS

// Dir returns the plugin's place on Neovim's package path, under its stdpath("data").
func Dir(env environ.Env) string {
	data, app := filepath.Join(env.Home(), ".local", "share"), cmp.Or(env.Get("NVIM_APPNAME"), "nvim")
	if runtime.GOOS == "windows" {
		data, app = env.Get("LOCALAPPDATA"), app+"-data"
	}
	if chosen := env.Get("XDG_DATA_HOME"); filepath.IsAbs(chosen) {
		data = chosen
	}
	return filepath.Join(data, app, "site", "pack", "agentls", "start", "agentls")
}

// Install replaces a folder with the plugin. The old one stays until the new one is written whole.
func Install(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return err
	}
	// Outside start/, where Neovim would load it.
	staging, err := os.MkdirTemp(filepath.Dir(filepath.Dir(dir)), "staging")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	fresh, old := filepath.Join(staging, "new"), filepath.Join(staging, "old")
	if err := os.CopyFS(fresh, plugin); err != nil {
		return err
	}
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err = os.Rename(fresh, dir); err != nil {
		_ = os.Rename(old, dir) // There may have been none.
	}
	return err
}
