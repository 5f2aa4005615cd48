// Package secret knows which files and variables hold secrets, and masks their values in text.
package secret

import (
	"strings"
	"sync"

	"agentls/internal/base/lazy"
	"agentls/internal/base/redact"
)

// urlPassword matches a URL's password, which may hold an @ that should have been escaped.
var urlPassword = lazy.Regexp(`://([^\s/:@]*):([^\s/]+)@`)

// names holds the verdict on each variable's name. The same ones come before every command.
var names sync.Map

// Variable reports whether a variable is kept from confined programs.
func Variable(name, value string) bool {
	named, known := names.Load(name)
	if !known {
		named = redact.SecretName(name)
		names.Store(name, named)
	}
	return named == true && !redact.Describes(name, value) || redact.IsToken(value) ||
		strings.Contains(value, "@") && urlPassword().MatchString(value)
}
