//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
)

const modelID = "bench"

// site is where one program runs: a fresh home and project, and the model's address.
type site struct{ root, url, agentls, peers string }

// setup is how to start a program at a site.
type setup struct {
	command, env []string
	// files are by path from the site's root. $URL and $ROOT in them are filled in.
	files map[string]string
}

var folders = map[string]string{
	"HOME": "home", "TMPDIR": "scratch", "XDG_CONFIG_HOME": "config", "XDG_STATE_HOME": "state",
	"XDG_DATA_HOME": "data", "XDG_CACHE_HOME": "cache", "XDG_RUNTIME_DIR": "run",
}

func (s site) path(parts ...string) string { return filepath.Join(s.root, filepath.Join(parts...)) }

// peer returns the path of an installed file. The pattern's stars stand for the platform.
func (s site) peer(pattern string) string {
	path := filepath.Join(s.peers, pattern)
	if matches, _ := filepath.Glob(path); len(matches) > 0 {
		return matches[0]
	}
	return path
}

func (s site) env() []string {
	env := []string{
		"PATH=" + s.peer("conda/bin") + ":/usr/bin:/bin", "SHELL=/bin/bash", "LANG=C.UTF-8",
		"TERM=xterm-256color", "COLORTERM=truecolor", "DO_NOT_TRACK=1",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + s.path("no-keyring"),
	}
	for variable, folder := range folders {
		env = append(env, variable+"="+s.path(folder))
	}
	return env
}

func (s site) prepare(settings map[string]string) error {
	for _, folder := range folders {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return err
		}
	}
	files := map[string]string{}
	fill := strings.NewReplacer("$URL", s.url, "$ROOT", s.root)
	for name, content := range settings {
		files[name] = fill.Replace(content)
	}
	for i := range longHistory {
		files["project/"+fileName(i)] = source(i)
	}
	return writeFiles(s.root, files)
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}
