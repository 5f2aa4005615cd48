package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// anchorRules rewrites a layer's rules, whose paths start at its folder, for the session's.
func (folder *Folder) anchorRules(l layer) {
	dir := cmp.Or(l.dir, folder.place.Dir)
	for _, list := range ruleLists {
		key := keyOf("permissions", list)
		rules := l.GetStringSlice(key)
		if len(rules) == 0 {
			continue
		}
		if list == "allow" {
			for i, text := range rules {
				rules[i] = folder.place.Grant(text, dir)
			}
		} else {
			rules = folder.place.Restrictions(rules, dir)
		}
		l.Set(key, rules)
	}
}

// startIn returns where the programs of a folder's settings start, or "" for the session's folder.
func (folder *Folder) startIn(dir string) string {
	if dir == "" || dir == folder.place.Dir {
		return ""
	}
	return folder.place.Working(dir)
}

// anchorPrograms makes each relative path start at the folder whose settings gave it, which setter names.
// The session's folder may have another file of that name, which nobody has trusted.
func (folder *Folder) anchorPrograms(s *Settings, setter func(trail ...string) string) {
	for name, server := range s.MCP {
		server.Dir = folder.startIn(setter("mcp", name, "command"))
		s.MCP[name] = server
	}
	for name, hook := range s.Hooks {
		hook.Dir = folder.startIn(setter("hooks", name, "command"))
		s.Hooks[name] = hook
	}
	for name, server := range s.LanguageServers {
		server.Dir = folder.startIn(setter("language_servers", name, "command"))
		s.LanguageServers[name] = server
	}
	s.Notify.Dir = folder.startIn(setter("notify", "command"))
	if dir := setter("worktree", "setup"); dir != "" && folder.place.Working(dir) != dir {
		s.Worktree.SetupDir = folder.place.Working(dir)
	}
	for name, agent := range s.Agents {
		if len(agent.Prefix) > 0 { // The rest names files of another machine.
			folder.anchorWords(agent.Prefix[:1], setter("agents", name, "prefix"))
		} else {
			folder.anchorWords(agent.Command, setter("agents", name, "command"))
		}
	}
	if file, isLocal := strings.CutPrefix(s.Model, "local/"); isLocal {
		words := []string{"", file} // as an argument, with no program
		folder.anchorWords(words, setter("model"))
		s.Model = "local/" + words[1]
	}
}

// anchorWords makes absolute a program's relative path, and the arguments that name files of dir.
func (folder *Folder) anchorWords(words []string, dir string) {
	start := folder.startIn(dir)
	for i, word := range words {
		if start == "" || word == "" || filepath.IsAbs(word) {
			continue
		}
		isPath := filepath.Base(word) != word
		if i > 0 {
			info, err := os.Stat(filepath.Join(dir, word))
			isPath = err == nil && (isPath || info.Mode().IsRegular())
		}
		if isPath {
			words[i] = filepath.Join(start, word)
		}
	}
}
