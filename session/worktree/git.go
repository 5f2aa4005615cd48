package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"agentls/internal/base/repo"
)

// call tells how git runs: in a folder, perhaps with another index, another folder of objects and input.
type call struct {
	dir, index, objects string
	input               []byte
	// config and env hold NAME=value entries.
	config, env []string
	// worstExit is the highest exit code that is no failure, if there is output.
	worstExit int
}

// ownIdentity is for commits that are nobody's.
var ownIdentity = []string{
	"GIT_AUTHOR_NAME=agentls", "GIT_AUTHOR_EMAIL=agentls@localhost",
	"GIT_COMMITTER_NAME=agentls", "GIT_COMMITTER_EMAIL=agentls@localhost",
}

func (g Git) run(ctx context.Context, c call, args ...string) ([]byte, error) {
	git, err := g.Env.LookPath("git")
	if err != nil {
		return nil, errors.New("git is not on the PATH")
	}
	// No hook or monitor runs, least of all one from a repository that the agent has made.
	config := append([]string{"core.hooksPath=" + os.DevNull, "core.fsmonitor=false"}, c.config...)
	config = append(config, "core.safecrlf=false") // It would refuse files whose line endings we keep anyway.
	if c.dir == g.Dir && c.mayFilter(args[0]) {
		filters, err := g.theirFilters(ctx)
		if err != nil {
			return nil, err
		}
		config = append(config, filters...)
	}
	var options []string
	for _, setting := range config {
		options = append(options, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, git, append(options, args...)...)
	var complaint bytes.Buffer
	cmd.Dir = c.dir
	cmd.Stdin = bytes.NewReader(c.input)
	cmd.Stderr = &complaint
	cmd.Env = append(repo.Undirected(g.Env), c.env...)
	// In a damaged worktree, git must not find a repository higher up.
	cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(g.Dir), checkoutVariable+"="+g.Checkout)
	if c.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.index)
	}
	if c.objects != "" {
		cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+c.objects)
	}
	output, err := cmd.Output()
	if code := cmd.ProcessState.ExitCode(); err != nil && (code < 0 || code > c.worstExit || len(output) == 0) {
		why := cmp.Or(strings.TrimSpace(complaint.String()), err.Error())
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("git %s: %s", args[0], why))
	}
	return output, nil
}

func (g Git) line(ctx context.Context, c call, args ...string) (string, error) {
	output, err := g.run(ctx, c, args...)
	return strings.TrimSuffix(string(output), "\n"), err
}

// list returns the entries of a command that ends each with a NUL.
func (g Git) list(ctx context.Context, c call, args ...string) ([]string, error) {
	output, err := g.run(ctx, c, args...)
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}
