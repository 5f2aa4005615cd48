package settings

// Worktree tells which sessions get a git worktree of their own unasked.
type Worktree struct {
	// Background is for those that "&task" starts.
	Background bool `mapstructure:"background"`
}

// Try is for attempts.
type Try struct {
	// Check is the command that judges each, by its exit code.
	Check string `mapstructure:"check"`
}

// Notify is for news that nobody is there to see.
type Notify struct {
	// Command reads the news as JSON on its input.
	Command string `mapstructure:"command"`
}
