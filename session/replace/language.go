package replace

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentls/internal/base/lazy"
)

// language tells what white space and quotes mean in a file. The zero value, for an unknown one, takes all as meant.
type language struct {
	// braces tells that indentation has no meaning, and code that the spaces between words have none.
	braces, code bool
	// colons tells that a line which ends in one opens an indented block, and needsBody that it may not be empty.
	colons, needsBody bool
	// prose has no strings.
	prose bool
	// eitherQuote tells that 'x' and "x" are the same.
	eitherQuote bool
	// fences open and close strings of several lines.
	fences   []string
	heredocs bool
}

func languageOf(path string) language {
	triple := []string{`"""`, "'''"}
	switch strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), ".") {
	case "go":
		return language{braces: true, code: true, fences: []string{"`"}}
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "html", "css", "scss":
		return language{braces: true, code: true, eitherQuote: true, fences: []string{"`"}}
	case "c", "h", "cc", "cpp", "hpp", "cs", "java", "kt", "swift", "dart", "rs", "zig", "lua", "sql", "proto",
		"json", "toml", "xml":
		return language{braces: true, code: true, fences: triple}
	case "sh", "bash", "zsh", "rb", "php", "pl", "tf":
		return language{braces: true, code: true, heredocs: true}
	case "py", "pyi":
		return language{code: true, colons: true, needsBody: true, eitherQuote: true, fences: triple}
	case "yml", "yaml":
		return language{code: true, colons: true}
	case "md", "markdown", "txt", "rst", "adoc":
		return language{prose: true}
	}
	return language{fences: triple}
}

// keys returns lines without what a model may get wrong. Each character of a key stands for one of the line's units.
func (l language) keys(lines []string) []string {
	fold := func(r rune) rune {
		switch r = straight(r); {
		case r == '\'' && l.eitherQuote:
			return '"'
		case '\u2010' <= r && r <= '\u2015':
			return '-'
		}
		return r
	}
	keys := make([]string, len(lines))
	for i, line := range lines {
		keys[i] = strings.Join(strings.Fields(strings.Map(fold, line)), " ")
	}
	return keys
}

// units splits a text into characters, with each run of white space as one.
func units(text string) (all []string) {
	for text != "" {
		size := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
		if size == 0 {
			_, size = utf8.DecodeRuneInString(text)
		}
		all, text = append(all, text[:size]), text[size:]
	}
	return all
}

var (
	heredoc   = lazy.Regexp(`(?:^|[^<])<<[-~<]?(?:\s*['"](\w+)['"]|\s*([A-Z_]{3,})\b)`)
	docstring = lazy.Regexp(`^\s*r?$`)
)

// inStrings tells for each line whether it starts inside a string, where its indentation is data.
// A docstring does not count, since it is indented with its code.
func (l language) inStrings(lines []string) []bool {
	inside := make([]bool, len(lines))
	closer, isDoc := "", false
	for i, line := range lines {
		inside[i] = closer != "" && !isDoc
		if l.heredocs {
			closer = openHeredoc(closer, line)
			continue
		}
		for _, fence := range l.fences {
			if strings.Count(line, fence)%2 == 0 || strings.Count(line, `"`+fence+`"`)+strings.Count(line, "'`'") > 0 {
				continue
			}
			switch closer {
			case fence:
				closer = ""
			case "":
				before, _, _ := strings.Cut(line, fence)
				closer, isDoc = fence, len(fence) == 3 && docstring().MatchString(before) && startsBody(lines[:i])
			}
		}
	}
	return inside
}

// openHeredoc returns the word that ends the here-document which is open after a line.
func openHeredoc(closer, line string) string {
	if closer != "" {
		if strings.TrimRight(strings.TrimSpace(line), ";") == closer {
			return ""
		}
		return closer
	}
	if match := heredoc().FindStringSubmatch(line); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// startsBody reports whether the line after these is the first of a Python module, class or function.
func startsBody(before []string) bool {
	for _, line := range slices.Backward(before) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return strings.HasSuffix(line, ":")
		}
	}
	return true
}
