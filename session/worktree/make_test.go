package worktree

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/base/random"
	"agentls/internal/base/settings"
	"agentls/session/workspace"
)

// person has a repository.
type person struct {
	testing.TB
	env environ.Env
	top string
}

func newPerson(t testing.TB) person {
	home := workspace.RealPath(t.TempDir())
	p := person{t, environ.Env{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, filepath.Join(home, "project")}
	p.runIn(home, "git config --global user.name a; git config --global user.email a@b; git init -q project")
	return p
}

func (p person) run(line string) string { return p.runIn(p.top, line) }

func (p person) runIn(dir, line string) string {
	p.Helper()
	cmd := exec.Command("bash", "-ec", line)
	cmd.Dir, cmd.Env = dir, p.env
	output, err := cmd.CombinedOutput()
	require.NoError(p, err, "%s", output)
	return string(output)
}

func (p person) plan() Git {
	tree, _, err := Plan(p.Context(), p.env, p.top, random.ID())
	require.NoError(p, err)
	return Git{Tree: tree, Env: p.env}
}

func (p person) prepare(g Git) error { return g.Prepare(p.Context(), g.Dir, settings.Worktree{}, nil) }

const listFiles = "find . -name .git -prune -o -printf '%p %y %l\\n' -type f -exec cat {} + | sort; git status --short"

func TestSeveralWorktreesStartFromThePinnedFilesAtOnce(t *testing.T) {
	p := newPerson(t)
	p.run(`mkdir -p a/b folder; echo 1 | tee a/b/gone folder/f file kept changed; git add -A; git commit -qm first
		rm -r a folder file; echo 2 | tee changed folder 'né w'; mkdir file; echo 3 > file/f; ln -s kept link`)
	pinned := p.run(listFiles)
	gits := []Git{p.plan(), p.plan(), p.plan(), p.plan(), p.plan(), p.plan()}
	require.NoError(t, Pin(t.Context(), gits...))
	p.run("echo later > kept; git commit -qam later")

	var making sync.WaitGroup
	for _, g := range gits {
		making.Go(func() { assert.NoError(t, p.prepare(g)) })
	}
	making.Wait()
	for _, g := range gits {
		assert.Equal(t, pinned, p.runIn(g.Dir, listFiles))
		result, err := g.Result(t.Context())
		require.NoError(t, err)
		assert.True(t, result.Empty())
	}
}

func TestAWorktreeThatACrashLeftHalfMadeIsMadeAnew(t *testing.T) {
	p := newPerson(t)
	p.run("echo 1 > f; git add f; git commit -qm first")
	g := p.plan()
	require.NoError(t, g.makeUnfinished(t.Context()))
	p.runIn(g.Dir, "rm f")
	result, err := g.Result(t.Context())
	require.NoError(t, err)
	assert.Empty(t, result.Files, "landing it would delete the person's files")
	assert.Error(t, g.Missing())

	require.NoError(t, p.prepare(g))
	assert.Equal(t, "1\n", p.runIn(g.Dir, "cat f"))
}

func TestATaskGetsNoWorktreeWhereThatWouldNotBeItsFolder(t *testing.T) {
	p := newPerson(t)
	why := func(folder string) string { return fmt.Sprint(PinTask(t.Context(), p.env, folder, random.ID())) }
	assert.Contains(t, why(p.top), "no commit")
	p.run("mkdir -p sub scratch/deep ../notes; echo scratch/ > .gitignore; git add -A; git commit -qm first")
	assert.Equal(t, "<nil>", why(filepath.Join(p.top, "sub")))
	assert.Contains(t, why(filepath.Join(p.top, "scratch", "deep")), "git ignores this folder")
	p.run("echo 'odd filter=lost' > .gitattributes; touch odd; git config filter.lost.required true")
	assert.Contains(t, why(p.top), "odd")
	p.runIn(p.env.Home(), "git init -q; git commit -q --allow-empty -m dotfiles")
	assert.Contains(t, why(filepath.Join(p.env.Home(), "notes")), "no project's git repository")
}

// BenchmarkMake compares making a worktree with `git worktree add`, in turns. A task's is the slowest kind.
func BenchmarkMake(b *testing.B) {
	const files, target = 5000, 1.5
	p := newPerson(b)
	for i := range files {
		path := filepath.Join(p.top, fmt.Sprintf("part%d/package%d/file%d.go", i%20, i%400, i))
		require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o750))
		var text strings.Builder
		for line := range 20 + i%300 {
			fmt.Fprintf(&text, "func step%d(n int) int { return n * %d }\n", line, i*line)
		}
		require.NoError(b, os.WriteFile(path, []byte(text.String()), 0o600))
		old := time.Now().Add(-time.Hour) // Git reads a file again that is as new as the index.
		require.NoError(b, os.Chtimes(path, old, old))
	}
	p.run(`git add -A; git commit -qm first; git gc -q
		echo more | tee -a part1/package1/file1.go part2/package2/file2.go notes.md part3/new.go
		git add part3/new.go; rm part4/package4/file4.go`)

	var ours, gits time.Duration
	for b.Loop() {
		plain := exec.Command("git", "worktree", "add", "-q", "--detach", "../plain")
		plain.Dir, plain.Env = p.top, p.env
		began := time.Now()
		require.NoError(b, plain.Run())
		gits += time.Since(began)
		p.run("git worktree remove ../plain")

		began = time.Now()
		g := p.plan()
		require.NoError(b, PinTask(b.Context(), p.env, p.top, g.id()))
		require.NoError(b, p.prepare(g))
		ours += time.Since(began)
		require.NoError(b, g.Remove(b.Context()))
	}
	ratio := float64(ours) / float64(gits)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ms/worktree")
	b.ReportMetric(gits.Seconds()*1000/float64(b.N), "ms/git")
	b.ReportMetric(ratio, "ratio")
	if ratio > target {
		b.Errorf("a worktree takes %.2f times git worktree add, and may take %v", ratio, target)
	}
}
