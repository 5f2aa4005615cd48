package secret

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agentls/internal/base/lazy"
	"agentls/internal/base/redact"
)

// Value is a variable or a setting that may be a secret.
type Value struct {
	Name, Text string
	// public marks a text that is known to be no secret.
	public bool
	// lead is the name and what follows it up to the text, as a file has it.
	lead string
}

// A needle is text to mask. It lies within one line, so that masking keeps the numbers of lines.
type needle struct {
	name, text string
	// before and after are kept, and must stand around the text. They are for a password that is an ordinary word.
	before, after string
}

// settings are the last words of names whose values are no secrets, unless they look random.
var settings = strings.Fields(`env environment mode host hostname port user username name db database schema model
	region zone url uri endpoint origin origins domain dir path file version level bucket email from address
	locale lang tz timezone image tag project options`)

// filler matches what people write where they have no secret, and references to other variables.
var filler = lazy.Regexp(`(?i)^(?:true|false|null|none|\d{0,3}|[{\[|>]-?|<.*>|x+|\*+|your[-_ ][a-z_ -]*|` +
	`change[-_ ]?me|\$\{.*\}|\$\(.*|(?-i:\$[A-Z_][A-Z\d_]*))$`)

// needles picks what to mask among values that belong together.
// In a dotenv file, a value that looks random is masked whatever its name.
func needles(values []Value, dotenv bool) (found []needle) {
	public := map[string]bool{}
	for _, v := range values {
		if !redact.SecretName(v.Name) && isSetting(v) {
			public[strings.TrimSpace(v.Text)] = true
		}
	}
	for _, v := range values {
		if v.public {
			continue
		}
		v.Text = strings.TrimSpace(v.Text)
		passwords := passwordsIn(v, public)
		found = append(found, passwords...)
		switch {
		case filler().MatchString(v.Text), isPath(v.Text), redact.Describes(v.Name, v.Text):
		case strings.Contains(v.Text, "PRIVATE KEY-----"):
			found = append(found, keyLines(v.Text)...)
		case redact.SecretName(v.Name), redact.IsToken(v.Text):
			found = append(found, whole(v, public)...)
		case !dotenv, strings.Contains(v.Name, "PUBLIC"), placeholder().MatchString(v.Text):
		case !isSetting(v) && len(v.Text) >= 12 && mixed(v.Text) && !strings.ContainsAny(v.Text, " \n"):
			found = append(found, needle{name: v.Name, text: v.Text})
		default:
			found = append(found, randomParts(v)...)
		}
	}
	return found
}

// separators are what may stand between a name and its value.
var separators = []string{`=`, `="`, `='`, ` = `, ` = "`, ` = '`, `: `, `: "`, `: '`, `": "`, `":"`, `': '`}

// whole masks a secret wherever it stands, or, if that would blot out an ordinary word, only after its name.
func whole(v Value, public map[string]bool) (found []needle) {
	if strings.Contains(v.Text, "\n") {
		for line := range strings.Lines(v.Text) {
			line = strings.TrimSpace(line)
			if distinct(line) {
				found = append(found, needle{name: v.Name, text: line})
			}
		}
		return found
	}
	if placeholder().MatchString(v.Text) { // Tests use it too, so it is masked only as its file and env show it.
		for _, lead := range []string{cmp.Or(v.lead, v.Name+"="), v.Name + "="} {
			found = append(found, needle{name: v.Name, text: v.Text, before: lead})
		}
		return found
	}
	if distinct(v.Text) && !public[v.Text] {
		return []needle{{name: v.Name, text: v.Text}}
	}
	for _, between := range separators {
		found = append(found, needle{name: v.Name, text: v.Text, before: v.Name + between})
	}
	return found
}

func passwordsIn(v Value, public map[string]bool) (found []needle) {
	if !strings.Contains(v.Text, "@") {
		return nil
	}
	for _, match := range urlPassword().FindAllStringSubmatch(v.Text, -1) {
		user := match[1]
		password := match[2]
		name := "password in " + v.Name
		switch {
		case filler().MatchString(password), password == "x-oauth-basic": // GitHub takes this beside a token.
		case !distinct(password) || password == user || public[password] || placeholder().MatchString(password):
			found = append(found, needle{name: name, text: password, before: "://" + user + ":", after: "@"})
		default:
			found = append(found, needle{name: name, text: password})
			if decoded, err := url.PathUnescape(password); err == nil && distinct(decoded) {
				found = append(found, needle{name: name, text: decoded})
			}
		}
	}
	return found
}

func isSetting(v Value) bool {
	parts := words(strings.ToLower(v.Name))
	return strings.Contains(v.Text, "://") || len(parts) > 0 && slices.Contains(settings, parts[len(parts)-1])
}

// isPath tells a path from a key in base64, which may start with a slash too.
func isPath(text string) bool {
	start, _, hasSlash := strings.Cut(text, "/")
	rooted := filepath.IsAbs(text) || hasSlash && (start == "." || start == ".." || start == "~")
	if !rooted || strings.ContainsAny(text, "+=") {
		return false
	}
	return strings.Contains(text, ".") || len(randomParts(Value{Text: text})) == 0
}

// distinct reports whether a text is unlikely to turn up by chance.
func distinct(text string) bool {
	plain := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	switch {
	case len(text) >= 12:
		return true
	case plain:
		return len(text) >= 8 && classChanges(text) >= 4
	case strings.Trim(text, "0123456789") == "":
		return len(text) >= 10
	}
	return len(text) >= 6
}

func mixed(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) && strings.ContainsFunc(text, unicode.IsDigit)
}

var uuidOrWord = lazy.Regexp(`(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]{8,}`)

// randomParts finds the tokens in a value such as a webhook's URL.
func randomParts(v Value) (found []needle) {
	for _, part := range uuidOrWord().FindAllString(v.Text, -1) {
		n := classChanges(part)
		if mixed(part) && (n >= 4 || len(part) >= 20) || len(part) >= 12 && 5*n >= 2*len(part) {
			found = append(found, needle{name: v.Name, text: part})
		}
	}
	return found
}

// classChanges counts how often a text goes between digits, upper case and the rest.
func classChanges(text string) (n int) {
	var last [2]bool
	for i, r := range text {
		class := [2]bool{unicode.IsDigit(r), unicode.IsUpper(r)}
		if i > 0 && class != last {
			n++
		}
		last = class
	}
	return n
}
