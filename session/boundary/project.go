package boundary

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/repo"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/workspace"
	"agentls/terminal/sandbox"
)

// Git must not notice what is hidden in a repository. It would show a tracked
// file's content as removed, commit the removal, or commit a stand-in.

// hide keeps a program from reading a path.
func (s Setup) hide(box *sandbox.Box, path string) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && s.tracked(resolved) {
		box.Unreadable = append(box.Unreadable, resolved)
		s.hideUntracked(box, resolved)
		return
	}
	box.Hidden = append(box.Hidden, path)
	if s.inProject(path) {
		exclude(box, path)
	}
}

// hideUntracked hides what git does not track in a folder, which is surer than making it unreadable.
func (s Setup) hideUntracked(box *sandbox.Box, folder string) {
	entries, _ := os.ReadDir(folder) // A file has none.
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case entry.Type()&os.ModeSymlink != 0:
		case !s.tracked(path):
			box.Hidden = append(box.Hidden, path)
			exclude(box, path)
		case entry.IsDir():
			s.hideUntracked(box, path)
		}
	}
}

func (s Setup) inProject(path string) bool {
	return workspace.Holds(repo.Top(s.Rules.Root), path) && !workspace.Holds(path, s.Rules.Root)
}

func (s Setup) tracked(path string) bool { return s.inProject(path) && s.Tracked(path) }

// exclude has git in the box ignore a path, and reports whether git will leave it alone.
func exclude(box *sandbox.Box, path string) bool {
	top := repo.Top(filepath.Dir(path))
	if _, err := os.Lstat(path); err != nil || !repo.IsTop(top) {
		return true
	}
	file := repo.Excludes(top)
	name, _ := workspace.Within(top, path)
	content, known := box.StandIns[file]
	if !known {
		var err error
		if content, err = os.ReadFile(file); err != nil {
			return false
		}
	}
	box.StandIns[file] = append(content, "\n"+repo.IgnorePattern(name)...)
	return true
}

const standInNote = "# agentls's sandbox leaves out the secrets of this file.\n"

// hideSecrets puts a stand-in in the place of each of the project's secret files. With settings, the stand-in
// for a .env keeps the lines that hold no secret.
// A tracked file is left as it is, since tests rely on it and git would show it anyway.
func (s Setup) hideSecrets(box *sandbox.Box, settings bool) {
	for _, path := range s.Rules.ProjectSecrets() {
		target := workspace.RealPath(path)
		hidden := slices.ContainsFunc(box.Hidden, func(place string) bool {
			return workspace.Holds(workspace.RealPath(place), target)
		})
		if hidden || s.tracked(target) {
			continue
		}
		content := standInNote
		if info, err := os.Stat(path); settings && err == nil && info.Mode().IsRegular() && secret.Dotenv(path) {
			content += s.withoutSecretLines(path)
		}
		if exclude(box, target) {
			box.StandIns[path] = []byte(content)
		} else {
			box.Hidden = append(box.Hidden, path)
		}
	}
}

// withoutSecretLines drops those lines whole. A build could write a mask to a file.
func (s Setup) withoutSecretLines(path string) string {
	data, _ := os.ReadFile(path)
	if slices.Contains(data, 0) { // UTF-16 would pass the masks unseen.
		return ""
	}
	var kept strings.Builder
	text := workspace.Plain(string(data))
	masked := strings.SplitAfter(s.Mask(text), "\n")
	for i, line := range strings.SplitAfter(text, "\n") {
		if i < len(masked) && masked[i] == line {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// hideOthersSecrets hides the secret files outside the project that a line names, since their values are not masked.
func (s Setup) hideOthersSecrets(box *sandbox.Box, line string) {
	own := s.Rules.Project()
	for _, path := range policy.Operands(line, box.Dir, box.Home) {
		// One in a temporary folder may be a test's, which an earlier command made.
		temporary := !workspace.Holds(box.Home, path) && anyHolds(box.Writable, path)
		if temporary || workspace.Holds(own, path) {
			continue
		}
		if secret.File(path) && s.Rules.Secrecy(path) == policy.SecretFile {
			s.hide(box, path)
		}
	}
}
