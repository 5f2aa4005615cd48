package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Worktree is for sessions that work in a git worktree of their own.
type Worktree struct {
	// Background gives one to those that "&task" starts.
	Background bool `mapstructure:"background"`
	// Copy holds patterns of the ignored files that each gets.
	Copy []string `mapstructure:"copy" check:"inside"`
	// Setup is a command that runs once in each, before its first turn.
	Setup string `mapstructure:"setup"`
	// SetupDir is where that runs, or "" for the top of the worktree.
	SetupDir string `mapstructure:"-"`
}

// Try is for attempts.
type Try struct {
	// Check is the command that judges each, by its exit code.
	Check string `mapstructure:"check"`
	// Timeout is how long that may take. Use Limit.
	Timeout string `mapstructure:"timeout" check:"duration"`
}

// Limit returns Timeout, which has been checked, or the default.
func (t Try) Limit() time.Duration {
	limit, _ := time.ParseDuration(t.Timeout)
	return cmp.Or(limit, 10*time.Minute)
}

// Notify is for news that nobody is there to see.
type Notify struct {
	// Command reads the news as JSON on its input.
	Command string `mapstructure:"command"`
	// Dir is where Command runs, or "" for the session's folder.
	Dir string `mapstructure:"-"`
}

// checkInside refuses a pattern that is not one for files of the repository.
func checkInside(pattern string) error {
	switch {
	case slices.Contains(strings.Split(pattern, "/"), "..") || strings.HasPrefix(pattern, "~/"):
		return fmt.Errorf("%q leads out of the repository; start it at its top", pattern)
	case strings.HasPrefix(pattern, "!"):
		return fmt.Errorf("%q leaves files out, which no pattern can; name those that you want", pattern)
	case strings.Trim(pattern, "/ ") == "" || !doublestar.ValidatePattern(pattern):
		return fmt.Errorf(`%q is not a pattern; write it as ".env*" or "web/node_modules"`, pattern)
	}
	return nil
}
