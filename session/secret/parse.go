package secret

import (
	"path/filepath"
	"strings"

	"agentls/internal/base/lazy"
)

// assignment matches a name and the text after it, in .env and its like: INI, TOML, YAML and JSON.
// It also takes a line that is commented out, since that often holds the key for production.
var assignment = lazy.Regexp(`(?m)(?:^|[{,])[ \t#]*(?:export[ \t]+)?(?://\S*:)?["']?([\w.-]+)["']?[ \t]*[=:][ \t]*`)

var quoted = lazy.Regexp(`^(?:"(?:\\[\s\S]|[^"\\])*"|'(?:\\[\s\S]|[^'\\])*'|` + "`[^`]*`)")

var unescaper = strings.NewReplacer(`\n`, "\n", `\r`, "\n", `\"`, `"`, `\'`, `'`, `\$`, `$`, `\\`, `\`)

// assignments returns each way in which a dotenv library may read each value. Those libraries differ,
// and stop at the first bad line, which here must not leave the rest unmasked.
func assignments(text string) (found []Value) {
	for _, match := range assignment().FindAllStringSubmatchIndex(text, -1) {
		name, rest := text[match[2]:match[3]], text[match[1]:]
		lead := text[match[2]:match[1]] + openingQuote(rest)
		for _, reading := range readings(rest) {
			found = append(found, Value{Name: name, Text: reading, lead: lead})
		}
	}
	return found
}

func openingQuote(text string) string {
	if text != "" && strings.ContainsAny(text[:1], "\"'`") {
		return text[:1]
	}
	return ""
}

func readings(rest string) []string {
	if value := quoted().FindString(rest); value != "" {
		value = value[1 : len(value)-1]
		return []string{value, unescaper.Replace(value)}
	}
	line, _, _ := strings.Cut(rest, "\n")
	line = strings.TrimLeft(line, "\"'`")
	spaced, _, _ := strings.Cut(strings.ReplaceAll(line, "\t#", " #"), " #")
	tight, _, _ := strings.Cut(line, "#")
	if strings.TrimSpace(tight) == "" && strings.HasPrefix(line, "# ") {
		return nil
	}
	return []string{spaced, tight}
}

var netrcPassword = lazy.Regexp(`\bpassword\s+(\S+)`)

// parse returns the secrets in a file's text.
func parse(path, text string) []needle {
	name := strings.ToLower(filepath.Base(path))
	values := assignments(text)
	// A password for development is often the project's name, which every path holds.
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		values = append(values, Value{Name: "dir", Text: folder, public: true})
	}
	for _, url := range urlPassword().FindAllString(text, -1) {
		values = append(values, Value{Name: "URL", Text: url})
	}
	if strings.HasSuffix(name, "netrc") {
		for _, match := range netrcPassword().FindAllStringSubmatch(text, -1) {
			values = append(values, Value{Name: "password", Text: match[1]})
		}
	}
	if word := strings.TrimSpace(text); strings.HasSuffix(name, "key") && !strings.ContainsAny(word, " \n\x00") {
		values = append(values, Value{Name: "master_key", Text: word})
	}
	// A link's target may have any name. An .envrc is a script, full of odd values that are no secrets.
	dotenv := name != ".envrc" && (Dotenv(name) || suspect(name) == harmless)
	return append(needles(values, dotenv), keyLines(text)...)
}
