package scope

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/repo"
	"agentls/session/policy"
	"agentls/session/state"
)

// git asks a repository, from its top. It writes nothing, and runs no program that the repository names.
type git struct {
	env environ.Env
	top string
	// options stand before each command.
	options []string
}

func openGit(ctx context.Context, env environ.Env, dir string) (git, error) {
	g := git{env: repo.Undirected(env), top: repo.Top(dir)}
	if !repo.IsTop(g.top) {
		return g, problem.InvalidParams.Errorf("this folder is in no git repository; use the scope turn or session")
	}
	g.options = []string{"--no-optional-locks", "--literal-pathspecs", "--work-tree=" + g.top}
	if policy.HarmlessRepository(g.top) {
		return g, nil
	}
	names, err := g.list(ctx, "config", "-z", "--name-only", "--list")
	for _, name := range names {
		if !strings.HasPrefix(name, "filter.") {
			continue
		}
		if strings.Contains(name, "=") { // Git would take the rest for the value.
			return g, fmt.Errorf("the repository's setting %q cannot be switched off", name)
		}
		g.options = append(g.options, "-c", name+"=")
	}
	return g, err
}

func (g git) run(ctx context.Context, input string, args ...string) ([]byte, error) {
	output, err := repo.Output(ctx, g.env, g.top, input, slices.Concat(g.options, args)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = fmt.Errorf("git %s: %s (%w)", args[0], cut.FirstLine(string(exit.Stderr)), err)
	}
	return output, cmp.Or(ctx.Err(), err)
}

func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.run(ctx, "", args...)
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}

// find returns the id that a command prints, or "" if it finds none, which git tells by the status 1.
func (g git) find(ctx context.Context, args ...string) (string, error) {
	output, err := g.run(ctx, "", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSpace(string(output)), err
}

// commit returns the id of the commit with a name, or "".
func (g git) commit(ctx context.Context, name string) (string, error) {
	if name == "" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "^") ||
		strings.Contains(name, "..") || strings.ContainsAny(name, "\x00\n") {
		return "", nil
	}
	return g.find(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
}

// base returns the commit that a scope's changes start from, and HEAD. Both are "" before the first commit.
func (g git) base(ctx context.Context, scope state.Scope) (base, head string, err error) {
	if head, err = g.commit(ctx, "HEAD"); err != nil || scope.Kind != state.ScopeBranch {
		return head, head, err
	}
	branch, err := g.commit(ctx, scope.Branch)
	if err == nil && branch == "" {
		const format = "there is no branch or commit %q; use turn, session, uncommitted or a branch's name"
		err = problem.InvalidParams.Errorf(format, cut.Headline(scope.Branch))
	}
	if err == nil && head != "" {
		base, err = g.find(ctx, "merge-base", head, branch)
	}
	if err == nil && base == "" {
		err = problem.InvalidParams.Errorf("the folder's history has no commit in common with %s", scope.Branch)
	}
	return base, head, err
}

// status returns the paths at or below a folder that differ from HEAD, the untracked ones last. All start at the top.
// Git does not run in a submodule, whose settings have not been checked.
func (g git) status(ctx context.Context, folder string) (paths []string, err error) {
	entries, err := g.list(ctx, "status", "--porcelain", "-z",
		"--no-renames", "--untracked-files=all", "--ignore-submodules=dirty", "--", folder)
	for _, entry := range entries {
		paths = append(paths, strings.TrimSuffix(entry[min(len(entry), len("XY ")):], "/"))
	}
	return paths, err
}

// committed returns those that differ between two commits.
func (g git) committed(ctx context.Context, base, head, folder string) ([]string, error) {
	if base == head {
		return nil, nil
	}
	return g.list(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", base, head, "--", folder)
}

// blob is a file, a link or a submodule in a commit. It is zero where the commit has none.
type blob struct {
	mode, id string
	size     int
}

// blobs returns what a commit has at some paths.
func (g git) blobs(ctx context.Context, commit string, paths []string) (map[string]blob, error) {
	const atOnce = 100 // A command line is short on Windows.
	found := map[string]blob{}
	if commit == "" {
		return found, nil
	}
	for some := range slices.Chunk(paths, atOnce) {
		entries, err := g.list(ctx, append([]string{"ls-tree", "-z", "--long", commit, "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			about, path, _ := strings.Cut(entry, "\t")
			if fields := strings.Fields(about); len(fields) == 4 && fields[1] != "tree" {
				size, _ := strconv.Atoi(fields[3]) // A submodule has none.
				found[path] = blob{mode: fields[0], id: fields[2], size: size}
			}
		}
	}
	return found, nil
}

// contents returns those of some blobs, by id.
func (g git) contents(ctx context.Context, blobs []blob) (map[string][]byte, error) {
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	output, err := g.run(ctx, ids.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	for _, b := range blobs {
		rest, found := bytes.CutPrefix(output, fmt.Appendf(nil, "%s blob %d\n", b.id, b.size))
		if !found || len(rest) <= b.size {
			return nil, fmt.Errorf("git lacks the object %.10s; fetch it first", b.id)
		}
		contents[b.id], output = rest[:b.size], rest[b.size+1:]
	}
	return contents, nil
}

// Branches lists the names of the repository's branches, the latest first. Without a repository there are none.
func (s Source) Branches(ctx context.Context) []string {
	g, err := openGit(ctx, s.Masks.Config.Env, s.Journal.Files.Root())
	if err != nil {
		return nil
	}
	output, _ := g.run(ctx, "", "for-each-ref", "--sort=-committerdate", "--count=1000",
		"--format=%(if)%(symref)%(then)%(else)%(refname:short)%(end)", "refs/heads", "refs/remotes")
	return strings.Fields(string(output))
}

// IsCommit reports whether a word names a branch, a tag or a commit.
func (s Source) IsCommit(ctx context.Context, word string) bool {
	g, err := openGit(ctx, s.Masks.Config.Env, s.Journal.Files.Root())
	if err != nil {
		return false
	}
	id, _ := g.commit(ctx, word)
	return id != ""
}
