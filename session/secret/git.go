package secret

import (
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/lazy"
	"agentls/internal/base/project"
	"agentls/internal/base/repo"
)

// gitConfigs returns the files that git takes its settings from in a folder and in its submodules. They need not exist.
func gitConfigs(dir string, env environ.Env) []string {
	paths := []string{
		filepath.Join(env.Home(), ".gitconfig"),
		filepath.Join(filepath.Dir(env.ConfigDir()), "git", "config"),
		env.Get("GIT_CONFIG_GLOBAL"),
	}
	for _, folder := range (project.Place{Dir: dir, Home: env.Home()}).Folders() {
		if !repo.IsTop(folder) {
			continue
		}
		own, common := repo.Dirs(folder)
		paths = append(paths, filepath.Join(common, "config"), filepath.Join(own, "config.worktree"))
		paths = append(paths, filepath.Join(folder, ".gitmodules"))
		paths = appendModules(paths, filepath.Join(own, "modules"))
		if common != own {
			paths = appendModules(paths, filepath.Join(common, "modules"))
		}
	}
	return paths
}

// appendModules adds the settings of the submodules that git keeps in a folder. Their names may have slashes.
func appendModules(paths []string, folder string) []string {
	if !IsFolder(folder) {
		return paths
	}
	entries, _ := os.ReadDir(folder) // What we cannot read, no command can.
	for _, entry := range entries {
		module := filepath.Join(folder, entry.Name())
		switch {
		case !entry.IsDir(), len(paths) >= maxSettings:
		case exists(filepath.Join(module, "HEAD")):
			paths = appendModules(append(paths, filepath.Join(module, "config")), filepath.Join(module, "modules"))
		default:
			paths = appendModules(paths, module)
		}
	}
	return paths
}

var (
	// gitSetting also takes one that follows its section's name, or is commented out.
	gitSetting = lazy.Regexp(`(?m)^(?:\s*\[.*?\])?[ \t#;]*([\w-]+)[ \t]*=[ \t]*` +
		`(?:"((?:\\.|[^"\\\n])*)"|([^#;\n]*))`)
	helperPassword = lazy.Regexp(`\bpassword=([^\s"'\\;$]+)(?:[\s"'\\;]|$)`)
)

func parseGitConfig(_, text string) (c content) {
	values := urlValues("git URL", text)
	for _, match := range gitSetting().FindAllStringSubmatch(text, -1) {
		name, value := match[1], strings.TrimSpace(unescaper.Replace(match[2])+match[3])
		switch strings.ToLower(name) {
		case "path":
			c.includes = append(c.includes, value)
		case "extraheader":
			header, rest, _ := strings.Cut(value, ":")
			values = append(values, Value{Name: header, Text: rest[strings.LastIndexByte(rest, ' ')+1:]})
		case "helper":
			if password := helperPassword().FindStringSubmatch(value); password != nil {
				values = append(values, Value{Name: "password", Text: password[1]})
			}
		case "smtppass":
			values = append(values, Value{Name: "smtp_pass", Text: value})
		default:
			values = append(values, Value{Name: name, Text: value})
		}
	}
	c.needles = needles(values, false)
	return c
}
