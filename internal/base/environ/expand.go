package environ

import (
	"fmt"
	"strings"

	"agentls/internal/base/lazy"
)

var placeholder = lazy.Regexp(`\$\{(\w+)(:-[^}]*)?\}`)

// Placeholders returns the names of the variables that Expand would put into a text.
func Placeholders(text string) (names []string) {
	for _, match := range placeholder().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// Expand fills in ${NAME} and ${NAME:-default}. It fails for a variable that is not set and has no default.
func (e Env) Expand(text string) (expanded string, err error) {
	expanded = placeholder().ReplaceAllStringFunc(text, func(match string) string {
		name, fallback, hasFallback := strings.Cut(match[2:len(match)-1], ":-")
		if value := e.Get(name); value != "" {
			return value
		}
		if !hasFallback {
			err = fmt.Errorf("the variable %s is not set; set it and start the client again", name)
		}
		return fallback
	})
	return expanded, err
}
