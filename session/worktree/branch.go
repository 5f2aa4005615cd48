package worktree

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/lazy"
	"agentls/internal/base/problem"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/stored"
)

const branches stored.Key[[]string] = "branches"

// Branches returns the names of those that the session's work was kept as.
func (w Work) Branches() []string { return branches.Get(w.Stored) }

// Branch keeps the work as a new branch on the person's commit, and removes the worktree if nothing would be lost.
// The branch has the agent's commits, and nothing that the person has not committed.
func (r Review) Branch(ctx context.Context, name string) (state.Item, error) {
	if err := r.CheckBranch(ctx, name); err != nil {
		return state.Item{}, err
	}
	return r.withFiles(ctx, func(ctx context.Context, result Result) (state.Item, error) {
		made, err := r.branch(ctx, result, name)
		if err != nil {
			return state.Item{}, fmt.Errorf("no branch was made: %w", err)
		}
		branches.Change(r.Stored, func(names *[]string) { *names = append(*names, name) })
		text := fmt.Sprintf("Kept the changes in %s as branch %s, with %s on %.7s. Your folder is as it was.",
			result.count(), name, english.Plural(made.commits, "commit", ""), made.onto)
		if made.without != nil {
			text += cut.Listing("Without your uncommitted changes in", made.without) +
				"\nIf the work relies on those, it runs on the branch only once they are there too."
		}
		rest, err := r.removeLanded(context.WithoutCancel(ctx), Result{tree: result.tree}, "kept as branch "+name)
		if err != nil {
			return state.Item{}, fmt.Errorf("branch %s was made, but the worktree stays: %w", name, err)
		}
		return notice.Text(text + rest), nil
	})
}

func (r Review) branch(ctx context.Context, result Result, name string) (rebuilt, error) {
	if err := r.requireResolved(ctx, result); err != nil {
		return rebuilt{}, err
	}
	message := "Work of agentls session " + r.id()
	if r.Title != "" {
		message = r.Mask(r.Title)
	}
	made, err := r.rebuild(ctx, result, message)
	if err != nil {
		return made, err
	}
	// Only what the branch reaches leaves our folder of objects.
	pack, theirs := r.private(r.Dir), call{dir: r.Checkout}
	pack.input = []byte(made.tip + "\n^" + made.onto + "\n")
	if theirs.input, err = r.run(ctx, pack, "pack-objects", "--revs", "--local", "--quiet", "--stdout"); err != nil {
		return made, err
	}
	if _, err := r.run(ctx, theirs, "unpack-objects", "-q"); err != nil {
		return made, err
	}
	// With the empty old value, git refuses a branch that was made meanwhile.
	_, err = r.run(context.WithoutCancel(ctx), call{dir: r.Checkout},
		"update-ref", "-m", "agentls: /worktree branch", "refs/heads/"+name, made.tip, "")
	return made, err
}

// CheckBranch refuses a name that no new branch can have.
func (g Git) CheckBranch(ctx context.Context, name string) error {
	if name == "" {
		return problem.InvalidParams.Errorf("the branch needs a name: /worktree branch NAME")
	}
	there, ref := call{dir: g.Checkout}, "refs/heads/"+name
	_, err := g.run(ctx, there, "check-ref-format", ref)
	if err != nil || name[0] == '-' || name == "HEAD" || name == "@" {
		return problem.InvalidParams.Errorf("git takes no branch named %q; "+
			`use letters, digits, "-", "_" and "/", with no spaces`, name)
	}
	refs, err := g.line(ctx, there, "for-each-ref", "--format=%(refname)", "refs/heads/")
	if err != nil {
		return err
	}
	current, _ := g.line(ctx, there, "symbolic-ref", "--quiet", "HEAD") // It may have no commit yet.
	for other := range strings.SplitSeq(refs+"\n"+current, "\n") {
		short := strings.TrimPrefix(other, "refs/heads/")
		switch {
		case other == ref:
			return problem.InvalidParams.Errorf("branch %s exists already; pick another name", name)
		case strings.HasPrefix(name, short+"/"), strings.HasPrefix(short, name+"/"):
			return problem.InvalidParams.Errorf("git cannot have branch %s beside %s; pick another name", name, short)
		}
	}
	return nil
}

var word = lazy.Regexp(`[\pL\pN]+`)

// freeBranch returns a name for the work's branch, from the session's title.
func (r Review) freeBranch(ctx context.Context) string {
	name := "agentls"
	for _, word := range word().FindAllString(strings.ToLower(r.Mask(r.Title)), 5) {
		name += "-" + cut.Head(word, 20)
	}
	if r.CheckBranch(ctx, name) != nil {
		name += "-" + r.id()
	}
	return name
}
