package settings

import (
	"cmp"
	"time"
)

// Worktree tells which sessions get a git worktree of their own unasked.
type Worktree struct {
	// Background is for those that "&task" starts.
	Background bool `mapstructure:"background"`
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
}
