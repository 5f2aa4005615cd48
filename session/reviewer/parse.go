package reviewer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"agentls/internal/base/lazy"
	"agentls/session/comments"
)

// maxBrackets bounds the search of an answer that is full of brackets which never close.
const maxBrackets = 2000

// answer is what could be read of a reviewer's last words.
type answer struct {
	findings []comments.Finding
	// listed tells that it has a list of findings, which may be empty.
	listed bool
	// rest is all that it says besides.
	rest string
}

var emptyFence = lazy.Regexp("(?m)^[ \t]*(```|~~~)\\w*\\s*(```|~~~)[ \t\r]*$")

// parse finds the findings in an answer, wherever they stand. Of a list that is broken or cut short
// it takes those that are whole. Nothing is thrown away: what it does not take is the rest.
func parse(text string) (a answer) {
	var rest strings.Builder
	for range maxBrackets {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		end := start + closing(text[start:])
		rest.WriteString(text[:start])
		// An empty list in a sentence, as in []byte, is no answer.
		alone := strings.TrimSpace(lastLine(rest.String())+firstLine(text[end:])) == ""
		if value := decode(text[start:end]); a.take(value, alone) {
			rest.WriteString(wordsBeside(value))
		} else {
			end = start + 1
			rest.WriteString(text[start:end])
		}
		text = text[end:]
	}
	a.rest = strings.TrimSpace(emptyFence().ReplaceAllString(rest.String()+text, ""))
	return a
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// closing returns the length of the brackets that a text starts with, or 0 if they never close.
func closing(text string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// decode reads JSON, or returns nil. YAML is JSON that also takes single quotes, bare names,
// line breaks in a string and a comma at the end.
func decode(text string) (value any) {
	if json.Unmarshal([]byte(text), &value) != nil && yaml.Unmarshal([]byte(text), &value) != nil {
		return nil
	}
	return value
}

// take adds a finding or a list of them, and reports whether the value was one.
func (a *answer) take(value any, mayBeEmpty bool) bool {
	list, isList := value.([]any)
	if object, isObject := value.(map[string]any); isObject {
		if list, isList = listIn(object); !isList {
			list = []any{object}
		}
		mayBeEmpty = true
	} else if !isList {
		return false
	}
	var found []comments.Finding
	for _, entry := range list {
		finding, ok := findingOf(entry)
		if !ok || finding.Path == "PATH" { // Some models repeat the form.
			return false
		}
		found = append(found, finding)
	}
	if len(found) == 0 && !mayBeEmpty {
		return false
	}
	a.listed = true
	for _, finding := range found {
		if !slices.Contains(a.findings, finding) {
			a.findings = append(a.findings, finding)
		}
	}
	return true
}

// listIn returns an object's list of findings, if it has one.
func listIn(object map[string]any) (list []any, found bool) {
	list, found = field(object, "findings", "comments", "issues").([]any)
	return list, found
}

// wordsBeside returns the texts that an object has beside its list of findings, such as a verdict.
func wordsBeside(value any) string {
	object, _ := value.(map[string]any)
	if _, found := listIn(object); !found {
		return ""
	}
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if text, isText := object[name].(string); isText {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}
