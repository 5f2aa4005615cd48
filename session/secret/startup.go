package secret

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/lazy"
)

// startupFiles returns the files that the usual shells run when they start. They need not exist.
func startupFiles(env environ.Env) (paths []string) {
	add := func(folder, names string) {
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	const zsh = ".zshenv .zprofile .zshrc .zlogin"
	config := filepath.Dir(env.ConfigDir())
	add(env.Home(), ".profile .bash_profile .bash_login .bashrc .bash_aliases .kshrc .cshrc .tcshrc "+zsh)
	add(env.Get("ZDOTDIR"), zsh)
	const profile = "Microsoft.PowerShell_profile.ps1"
	add(config, "fish/config.fish powershell/"+profile)
	add(filepath.Join(env.Home(), "Documents"), "PowerShell/"+profile+" WindowsPowerShell/"+profile)
	for _, folder := range []string{filepath.Join(env.Home(), ".bashrc.d"), filepath.Join(config, "fish", "conf.d")} {
		entries, _ := os.ReadDir(folder) // Most people have none.
		for _, entry := range entries {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// wordPart is a piece of a shell's word. Patterns do here what a parser would, since no one parser reads all shells.
const wordPart = `'[^'\n]*'|"(?:\\.|[^"\\\n])*"|\\.|[^\s;&|<>()'"\\]+`

var (
	// shellVariable takes a name in lower case only if it is exported. The others are a script's own.
	shellVariable = lazy.Regexp(`(?:\bexport +(\w+)=|\b([A-Z][A-Z\d_]*)=|` +
		`\bset(?:env|(?: +--?\w+)*) +([A-Z][A-Z\d_]*) +|\$[eE]nv:(\w+) *= *)((?:` + wordPart + `)+)`)
	shellPart = lazy.Regexp(wordPart)
	sourced   = lazy.Regexp(`(?m)(?:^|[ \t;&])(?:source|\.)[ \t]+"?(?:~|\$HOME|\$\{HOME\})"?(/[^\s;&|"']+)`)
)

func parseStartup(_, text string) (c content) {
	var values []Value
	for _, match := range shellVariable().FindAllStringSubmatch(text, -1) {
		if value, ok := literal(match[5]); ok {
			lead := strings.TrimSuffix(match[0], match[5]) + openingQuote(match[5])
			values = append(values, Value{Name: cmp.Or(match[1:5]...), Text: value, lead: lead})
		}
	}
	for _, match := range sourced().FindAllStringSubmatch(text, -1) {
		c.includes = append(c.includes, "~"+match[1])
	}
	c.needles = needles(append(values, urlValues("URL", text)...), false)
	return c
}

// literal returns a word without its quotes, unless the shell computes it.
func literal(word string) (text string, ok bool) {
	for _, part := range shellPart().FindAllString(word, -1) {
		switch {
		case part[0] == '\'':
			text += part[1 : len(part)-1]
		case part[0] == '\\':
			text += part[1:]
		case strings.ContainsAny(strings.ReplaceAll(part, `\$`, ""), "$`"):
			return "", false
		case part[0] == '"':
			text += unescaper.Replace(part[1 : len(part)-1])
		default:
			text += part
		}
	}
	return text, true
}
