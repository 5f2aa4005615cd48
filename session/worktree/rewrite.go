package worktree

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// rewriteAll writes each of the agent's commits anew, parents first. It returns the worktree's own last one.
func (b rebuilder) rewriteAll(ctx context.Context, origins []origin) (head string, _ error) {
	own := func(tip string) ([]string, error) {
		args := []string{"rev-list", "--topo-order", "--reverse", "--parents", tip, "--not"}
		for _, o := range origins {
			args = append(args, o.Head)
		}
		lines, err := b.line(ctx, call{dir: b.Dir}, args...)
		return strings.FieldsFunc(lines, func(r rune) bool { return r == '\n' }), err
	}
	// A commit was made among the files of the last origin that came before it.
	bases := map[string]string{}
	for i := len(origins) - 1; i > 0; i-- {
		earlier, _ := own(origins[i].After) // If git's gc has dropped it, those commits were replaced.
		for _, line := range earlier {
			bases[line] = origins[i-1].Base
		}
	}
	lines, err := own("HEAD")
	for _, line := range lines {
		ids := strings.Fields(line)
		head = ids[0]
		if err := b.rewrite(ctx, head, ids[1:], cmp.Or(bases[line], origins[len(origins)-1].Base)); err != nil {
			return "", err
		}
	}
	return head, err
}

// rewrite gives a commit new parents, and a tree without the person's uncommitted work. A change that cannot be
// parted from that waits for a later commit. The last has the files as they are now, and so has it all.
func (b rebuilder) rewrite(ctx context.Context, commit string, parents []string, base string) error {
	first := b.onto
	if len(parents) > 0 {
		first = parents[0]
	}
	changed, err := b.compare(ctx, first, commit)
	if err != nil {
		return err
	}
	work := sides(changed, after)
	maps.DeleteFunc(work, func(_ string, v version) bool { return b.unshared[v.object] != "" })
	changes, tangled, err := b.withoutTheirs(ctx, base, work)
	if err != nil {
		return err
	}
	// Where the commit takes back an earlier one's change, the file is as in the person's commit again.
	parent := cmp.Or(b.trees[first], b.onto)
	earlier, err := b.compare(ctx, b.onto, parent)
	if err != nil {
		return err
	}
	for _, f := range earlier {
		if work.has(f.path) && !changes.has(f.path) && !slices.Contains(tangled, f.path) {
			changes[f.path] = f.before
		}
	}
	tree, err := b.edited(ctx, parent, changes)
	if err == nil {
		b.trees[commit], err = b.line(ctx, b.private(b.Dir), "rev-parse", tree+"^{tree}")
	}
	if err != nil {
		return err
	}
	header := "tree " + b.trees[commit] + "\nparent " + cmp.Or(b.commits[first], b.onto) + "\n"
	for _, other := range parents[min(1, len(parents)):] {
		if line := "parent " + cmp.Or(b.commits[other], other) + "\n"; !strings.Contains(header, line) {
			header += line
		}
	}
	b.commits[commit], err = b.withHeader(ctx, commit, header)
	return err
}

// withHeader returns a commit with other lines for its tree and parents. Its authors, dates and message stay.
func (g Git) withHeader(ctx context.Context, commit, header string) (string, error) {
	raw, err := g.run(ctx, call{dir: g.Dir}, "cat-file", "commit", commit)
	if err != nil || strings.HasPrefix(string(raw), header+"author ") {
		return commit, err
	}
	fields, message, _ := strings.Cut(string(raw), "\n\n")
	for line := range strings.SplitSeq(fields, "\n") { // A signature would no longer hold.
		if name, _, _ := strings.Cut(line, " "); name == "author" || name == "committer" || name == "encoding" {
			header += line + "\n"
		}
	}
	store := g.private(g.Dir)
	store.input = []byte(header + "\n" + message)
	return g.line(ctx, store, "hash-object", "-t", "commit", "-w", "--stdin")
}
