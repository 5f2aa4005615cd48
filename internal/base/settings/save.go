package settings

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/wholefile"
)

// SaveDefault sets a top-level key in the user's file, and leaves the rest of its text as it is.
// viper's WriteConfig would lose the comments and the order.
func SaveDefault(env environ.Env, key, value string) error {
	f, err := readFile(env.ConfigDir())
	if err != nil {
		return err
	}
	f.path = cmp.Or(f.path, filepath.Join(env.ConfigDir(), "config.toml"))
	want, err := f.parse()
	if err != nil {
		return err
	}
	change, bad := checkTable(nil, map[string]any{key: value}, schema)
	if bad != nil {
		return problem.BadSettings.Errorf("%s", bad.message)
	}
	if want[key] == change[key] {
		return nil
	}
	want[key] = change[key]
	quoted, err := json.Marshal(value) // a string in all three formats
	if err != nil {
		return err
	}
	mark := string(f.data[:len(f.data)-len(f.text())])
	for _, text := range rewrites(f.format(), string(f.text()), key, string(quoted)) {
		candidate := file{f.path, []byte(mark + text)}
		if got, err := candidate.parse(); err == nil && reflect.DeepEqual(got, want) {
			if err := candidate.write(); err != nil {
				return f.errorf(0, "cannot be saved (%v); set %s to %s there yourself", err, key, quoted)
			}
			return nil
		}
	}
	return f.errorf(0, "cannot be changed without losing its layout; set %s to %s there yourself", key, quoted)
}

// rewrites returns the texts that might set the key: each place that looks like
// it replaced, then a new entry. The parser, not a pattern, decides which one is right.
func rewrites(format, text, key, quoted string) (texts []string) {
	const value = `("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s,}#]*)`
	entry := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(key) + `["']?[ \t]*[=:][ \t]*` + value)
	for _, match := range entry.FindAllStringSubmatchIndex(text, -1) {
		before, after := text[:match[2]], text[match[3]:]
		texts = append(texts, before+quoted+after, before+" "+quoted+after)
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if format == "json" {
		_, rest, _ := strings.Cut(cmp.Or(strings.TrimSpace(text), "{"+newline+"}"), "{")
		start := "{" + newline + `  "` + key + `": ` + quoted
		return append(texts, start+","+rest+newline, start+rest+newline)
	}
	line := key + map[string]string{"toml": " = ", "yaml": ": "}[format] + quoted + newline
	return append(texts, line+text, text+line, text+newline+line)
}

func (f file) write() error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return wholefile.Write(f.path, f.data, 0o600)
}
