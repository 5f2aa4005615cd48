package repo

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"agentls/internal/base/environ"
)

// Undirected drops the variables that would lead git to another repository than that of the folder it runs in.
func Undirected(env environ.Env) environ.Env {
	return env.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
}

// Ask runs a git command that only looks and has the option -z, and returns the fields of its answer.
func Ask(ctx context.Context, env environ.Env, dir string, args ...string) ([]string, error) {
	output, err := Output(ctx, env, dir, "", args...)
	if err != nil {
		return nil, err
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), nil
}

// Output runs a git command that only looks, with an input that may be empty.
// An agent may have made the repository, so its settings start no monitor and no fetch.
func Output(ctx context.Context, env environ.Env, dir, input string, args ...string) ([]byte, error) {
	git, err := env.LookPath("git")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, git, append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = dir
	cmd.WaitDelay = 100 * time.Millisecond // A filter may hold on to the pipes of a git that was killed.
	cmd.Env = env.With("GIT_NO_LAZY_FETCH", "1").With("GIT_ALLOW_PROTOCOL", "none")
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	return cmd.Output()
}

// Tracked returns the files in a repository's index, in order. With paths, it returns only those at or below them.
func Tracked(ctx context.Context, env environ.Env, top string, paths ...string) ([]string, error) {
	return Ask(ctx, env, top, append([]string{"--literal-pathspecs", "ls-files", "-z", "--"}, paths...)...)
}
