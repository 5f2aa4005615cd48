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
}

func (g Git) run(ctx context.Context, c call, args ...string) ([]byte, error) {
	git, err := g.Env.LookPath("git")
	if err != nil {
		return nil, errors.New("git is not on the PATH")
	}
	// No hook or monitor runs, least of all one from a repository that the agent has made.
	noHooks := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}
	cmd := exec.CommandContext(ctx, git, append(noHooks, args...)...)
	var complaint bytes.Buffer
	cmd.Dir = c.dir
	cmd.Stdin = bytes.NewReader(c.input)
	cmd.Stderr = &complaint
	cmd.Env = repo.Undirected(g.Env)
	// In a damaged worktree, git must not find a repository higher up.
	cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(g.Dir))
	if c.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.index)
	}
	if c.objects != "" {
		cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+c.objects)
	}
	output, err := cmd.Output()
	if err != nil {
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
