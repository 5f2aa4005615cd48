package worktree

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"agentls/internal/base/repo"
	"agentls/internal/base/wholefile"
)

// origin is a state of the person's checkout that the work has built on. An update adds one.
type origin struct {
	// Head is their commit, and Theirs the tree of their files.
	Head   string `json:"head"`
	Theirs string `json:"theirs"`
	// Base is Theirs with the changes of worktree.setup.
	Base string `json:"base"`
	// After is the worktree's own commit at the time. The agent's later ones were made with these files.
	After string `json:"after"`
	// During is git's command that they were in the midst of, such as a rebase.
	During string `json:"during,omitzero"`
}

// origins returns the worktree's, oldest first. There are none if an earlier agentls made it.
func (g Git) origins() (all []origin) {
	if content, err := os.ReadFile(g.kept("origins")); err == nil {
		_ = json.Unmarshal(content, &all) // originOf can do without them.
	}
	return all
}

func (g Git) addOrigin(o origin) error {
	content, err := json.Marshal(append(g.origins(), o))
	if err != nil {
		return err
	}
	return wholefile.Write(g.kept("origins"), content, 0o600)
}

// originOf returns the origin that has a base, or else the latest.
func (g Git) originOf(ctx context.Context, base string) (origin, error) {
	all := g.origins()
	for _, o := range slices.Backward(all) {
		if o.Base == base {
			return o, nil
		}
	}
	if len(all) > 0 {
		return all[len(all)-1], nil
	}
	theirs, err := g.commit(ctx, g.Checkout, "HEAD")
	if err != nil {
		return origin{}, err
	}
	head, err := g.line(ctx, call{dir: g.Dir}, "merge-base", "HEAD", theirs)
	return origin{Head: head, Theirs: base, Base: base, After: head}, err
}

// requireSettled refuses while the person is in the midst of a rebase or the like. Aborting that would wipe out what
// has landed, and its conflicts are not their work. Work that was started in its midst is meant for it.
func (g Git) requireSettled(ctx context.Context, result Result) error {
	command := repo.UnderWay(g.Checkout)
	if command == "" {
		return nil
	}
	last, err := g.originOf(ctx, result.base)
	if err != nil || last.During == command {
		return err
	}
	return fmt.Errorf("a git %s is under way in %s; finish or abort that first", command, g.Checkout)
}

// madeBySetup returns the files that worktree.setup has changed, with the person's own version before.
func (g Git) madeBySetup(ctx context.Context, o origin) ([]File, error) {
	return g.compare(ctx, o.Theirs, o.Base)
}

// hasCommits reports whether the worktree is at another commit than one of the person's.
func (g Git) hasCommits(head string) bool {
	return !slices.ContainsFunc(g.origins(), func(o origin) bool { return o.Head == head })
}

// buildOn has the work build on another origin from now on.
func (g Git) buildOn(ctx context.Context, o origin, base string) (err error) {
	if o.After, err = g.commit(ctx, g.Dir, "HEAD"); err == nil && g.follow(ctx, o.After, o.Head) {
		o.After = o.Head
	}
	if err := g.addOrigin(o); err != nil {
		return err
	}
	return g.SetBase(ctx, base)
}

// follow moves the worktree to the person's commit, so that git's own status and log make sense there.
// It changes no file. The agent's commits and branches stay, and so do a sparse checkout's absent files.
func (g Git) follow(ctx context.Context, from, to string) (moved bool) {
	there := call{dir: g.Dir}
	if from == to || g.hasCommits(from) || isSparse(g.Dir) {
		return false
	}
	if _, err := g.run(ctx, there, "symbolic-ref", "--quiet", "HEAD"); err == nil {
		return false
	}
	if _, err := g.run(ctx, there, "read-tree", "-m", "-i", from, to); err != nil {
		return false // The agent has staged one of the files that differ.
	}
	_, err := g.run(ctx, there, "update-ref", "--no-deref", "HEAD", to, from)
	return err == nil
}

// commit returns the id of the commit that a name stands for in a folder.
func (g Git) commit(ctx context.Context, dir, name string) (string, error) {
	return g.line(ctx, call{dir: dir}, "rev-parse", "--verify", name+"^{commit}")
}
