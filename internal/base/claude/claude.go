// Package claude reads the permission rules in Claude Code's settings files, and translates them to ours.
package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"agentls/internal/base/environ"
	"agentls/internal/base/project"
	"agentls/internal/base/repo"
)

const maxFileSize = 1 << 20

// Rule is one of Claude Code's.
type Rule struct {
	// File holds the rule, as Text.
	File, Text string
	// Ours are our rules that together cover as much. Their relative paths start at the session's folder.
	Ours []string
}

// Rules is what the files hold.
type Rules struct {
	Deny []Rule
	// Skipped names each file that is broken, and each rule that has no translation.
	Skipped []error
}

// ManagedDir returns the folder of an administrator's settings for Claude Code.
func ManagedDir() string {
	return cmp.Or(map[string]string{
		"darwin":  "/Library/Application Support/ClaudeCode",
		"windows": `C:\Program Files\ClaudeCode`,
	}[runtime.GOOS], "/etc/claude-code")
}

// Read reads the managed files, the user's and the project's.
func Read(env environ.Env, place project.Place, managedDir string) (rules Rules) {
	for _, from := range sources(env, place, managedDir) {
		entries, err := denyList(from.path)
		if err != nil {
			rules.skip("the deny rules of %s: %w", from.path, err)
		}
		for _, entry := range entries {
			rules.add(from, entry)
		}
	}
	return rules
}

func (rules *Rules) skip(format string, args ...any) {
	rules.Skipped = append(rules.Skipped, fmt.Errorf(format, args...))
}

func (rules *Rules) add(from source, entry any) {
	text, isText := entry.(string)
	if !isText {
		rules.skip("a deny rule of %s: %v is not text in quotes; correct it", from.path, entry)
		return
	}
	ours, err := from.translate(strings.TrimSpace(text))
	if err != nil {
		rules.skip("the deny rule %q of %s: %w", text, from.path, err)
	}
	if len(ours) > 0 {
		rules.Deny = append(rules.Deny, Rule{File: from.path, Text: text, Ours: ours})
	}
}

// source is a settings file, with the folders at which its patterns start.
type source struct {
	path  string
	place project.Place
	// rooted are for "/path", and relative for "path" and "./path".
	rooted, relative []string
}

// sources lists the files to read. Claude Code starts most patterns in the folder where it was started, but
// whoever wrote them had the project's top in mind. To be strict, they start at both.
func sources(env environ.Env, place project.Place, managedDir string) (all []source) {
	folders := place.Folders()
	top := folders[0]
	add := func(path string, rooted, relative []string) {
		if i := slices.IndexFunc(all, func(s source) bool { return s.path == path }); i >= 0 {
			all[i].rooted = slices.Concat(all[i].rooted, rooted) // At home, the user's file is the project's too.
			return
		}
		all = append(all, source{path: path, place: place, rooted: rooted, relative: relative})
	}
	here := []string{top, place.Dir}
	userDir := cmp.Or(env.ExpandHome(env.Get("CLAUDE_CONFIG_DIR")), filepath.Join(place.Home, ".claude"))
	if !filepath.IsAbs(userDir) {
		userDir = filepath.Join(place.Dir, userDir)
	}
	for _, path := range append(managedFiles(managedDir), filepath.Join(userDir, "remote-settings.json")) {
		add(path, []string{top, place.Dir, filepath.Dir(path)}, here)
	}
	add(filepath.Join(userDir, "settings.json"), []string{userDir}, here)
	if main := repo.MainCheckout(top); main != "" { // All worktrees of a repository share this file.
		add(filepath.Join(main, ".claude", "settings.local.json"), here, here)
	}
	for _, folder := range folders {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			add(filepath.Join(folder, ".claude", name), []string{folder, place.Dir}, []string{folder, place.Dir})
		}
	}
	return all
}

func managedFiles(dir string) []string {
	paths := []string{filepath.Join(dir, "managed-settings.json")}
	dropIns := filepath.Join(dir, "managed-settings.d")
	entries, _ := os.ReadDir(dropIns) // Most machines have none.
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".json") && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dropIns, entry.Name()))
		}
	}
	return paths
}

// denyList returns the entries of a file's permissions.deny. A missing or blank file has none.
func denyList(path string) ([]any, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	// It may be a link to a device or a pipe.
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return nil, errors.New("it is not a plain file of at most 1 MiB; replace or remove it")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; make it readable", err)
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is not UTF-8; save it as that")
	}
	var document struct{ Permissions struct{ Deny []any } }
	err = json.Unmarshal(data, &document)
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:bad.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d is not valid JSON, which has "+
			"no comments and no comma before a bracket (%w); correct it", line, err)
	}
	if err != nil {
		return nil, errors.New(`it is not of the form {"permissions": {"deny": […]}}; correct it`)
	}
	return document.Permissions.Deny, nil
}
