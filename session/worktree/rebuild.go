package worktree

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/session/worktree/supplies"
)

// rebuilt is the agent's work as commits, among our objects.
type rebuilt struct {
	// tip is the last of them, and onto the person's commit that they start from.
	tip, onto string
	commits   int
	// without names the files whose uncommitted changes are left out.
	without []string
}

// rebuilder writes the agent's commits anew. They were made among the person's uncommitted files,
// which a `git commit -a` takes along.
type rebuilder struct {
	Git
	onto string
	// unshared are the files that the person has not committed, by object.
	unshared map[string]string
	supplied supplies.Manifest
	// commits and trees are the new ones, by the old commit.
	commits, trees map[string]string
}

// rebuild returns the agent's commits, and one more with the message for what it has not committed.
func (g Git) rebuild(ctx context.Context, result Result, message string) (made rebuilt, _ error) {
	last, err := g.originOf(ctx, result.base)
	if err != nil {
		return made, err
	}
	origins := g.origins()
	if len(origins) == 0 {
		origins = []origin{last}
	}
	b := rebuilder{Git: g, onto: last.Head, commits: map[string]string{}, trees: map[string]string{}}
	if b.supplied, err = g.supplies(); err != nil {
		return made, err
	}
	if b.unshared, err = g.unshared(ctx, origins, b.supplied); err != nil {
		return made, err
	}
	final, err := b.finalTree(ctx, last, result)
	if err != nil {
		return made, err
	}
	head, err := b.rewriteAll(ctx, origins)
	if err != nil {
		return made, err
	}
	made = rebuilt{tip: cmp.Or(b.commits[head], b.onto), onto: b.onto, commits: len(b.commits)}
	rest, err := g.compare(ctx, made.tip, final)
	if len(rest) > 0 {
		made.commits++
		made.tip, err = g.commitRest(ctx, made.tip, rest, message)
	}
	if err != nil {
		return made, err
	}
	theirs, err := g.compare(ctx, b.onto, last.Theirs)
	made.without = pathsOf(theirs)
	if isSparse(g.Checkout) { // An update does not bring their commits to the files that are left out.
		made.without = slices.DeleteFunc(made.without, func(name string) bool {
			return !exists(filepath.Join(g.Checkout, name))
		})
	}
	return made, err
}

// finalTree returns the person's commit with all of the work. It refuses work that cannot be told from theirs.
func (b rebuilder) finalTree(ctx context.Context, o origin, result Result) (string, error) {
	made, err := b.madeBySetup(ctx, o)
	if err != nil {
		return "", err
	}
	// A file of the set-up's that the agent has changed is the agent's, all of it.
	work := sides(result.Files, after)
	adopted := sides(slices.DeleteFunc(made, func(f File) bool { return !work.has(f.path) }), before)
	base, err := b.edited(ctx, result.base, adopted)
	if err != nil {
		return "", err
	}
	changes, tangled, err := b.withoutTheirs(ctx, base, work)
	ignored := slices.DeleteFunc(slices.Clone(tangled), func(path string) bool {
		return !b.supplied.Has(path) && !b.supplied.Has(b.unshared[work[path].object])
	})
	if len(ignored) > 0 {
		return "", fmt.Errorf("the work would publish what your folder keeps from git, in %s. Delete that in %s, "+
			"or have git ignore it, and try again", cut.Names(ignored, 20), b.Dir)
	}
	if tangled != nil {
		return "", fmt.Errorf("the work builds on what you have not committed in %s. Commit that, and then "+
			"/worktree update and try again; or /worktree apply it instead", cut.Names(tangled, 20))
	}
	if err != nil {
		return "", err
	}
	return b.edited(ctx, b.onto, changes)
}

// withoutTheirs takes files that the agent has changed from a base, and returns those changes alone, as made to the
// person's commit. It leaves out, and names, the files that cannot be parted from the person's uncommitted work.
func (b rebuilder) withoutTheirs(
	ctx context.Context, base string, work versions,
) (_ versions, tangled []string, _ error) {
	ours, err := b.edited(ctx, base, work)
	if err != nil {
		return nil, nil, err
	}
	m, err := b.merge(ctx, base, ours, b.onto)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range m.conflicts {
		tangled = append(tangled, c.path)
	}
	changed, err := b.compare(ctx, b.onto, m.tree)
	for _, f := range changed {
		if f.before.mode == absent && (b.unshared[f.after.object] != "" || b.supplied.Has(f.path)) { // A copy.
			tangled = append(tangled, f.path)
		}
	}
	changes := sides(changed, after)
	maps.DeleteFunc(changes, func(path string, _ version) bool { return slices.Contains(tangled, path) })
	slices.Sort(tangled)
	return changes, slices.Compact(tangled), err
}

// commitRest commits changes as the person, or as agentls if git does not know who that is.
func (g Git) commitRest(ctx context.Context, parent string, rest []File, message string) (string, error) {
	tree, err := g.edited(ctx, parent, sides(rest, after))
	if err != nil {
		return "", err
	}
	author := g.private(g.Checkout)
	if _, err := g.run(ctx, author, "var", "GIT_AUTHOR_IDENT"); err != nil {
		author.env = ownIdentity
	}
	author.input = []byte(strings.TrimSpace(message) + "\n")
	return g.line(ctx, author, "commit-tree", tree, "-p", parent)
}
