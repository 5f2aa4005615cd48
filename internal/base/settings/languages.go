package settings

import (
	"fmt"

	"github.com/bmatcuk/doublestar/v4"
)

// LanguageServer is a program that speaks LSP on its standard streams. Under the name of a known
// one, what is left out stays as it is.
type LanguageServer struct {
	Command []string `mapstructure:"command"`
	// Files are globs. One without a slash matches a name in any folder.
	Files    []string `mapstructure:"files" check:"glob"`
	Disabled bool     `mapstructure:"disabled"`
	// Dir is where a relative Command starts, or "" for the session's folder.
	Dir string `mapstructure:"-"`
}

func checkGlob(text string) error {
	if text == "" || !doublestar.ValidatePattern(text) {
		return fmt.Errorf(`%q is not a glob; write it as "*.zig" or "src/**/*.{c,h}"`, text)
	}
	return nil
}
