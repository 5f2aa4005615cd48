package diff

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each input is compared by us and by git, whose time includes starting it. "lines" is the added plus the removed.
func BenchmarkDiff(b *testing.B) {
	few := oneOf(50)
	for _, size := range []int{100_000, 1_000_000} {
		before, after := scattered(size, 10, distinct, func(i int) string { return distinct(i) + " // changed" })
		compare(b, fmt.Sprint("every-tenth/", size), before, after)
		before, after = scattered(size, 10, few, func(i int) string { return few(i + 1) })
		compare(b, fmt.Sprint("repeated-lines/", size), before, after)
	}
	compare(b, "unrelated/100000", numbered(100_000, few), numbered(100_000, func(i int) string { return few(-i) }))
	for _, size := range []int{1 << 20, 10 << 20} {
		half := strings.Repeat("a=b(c);", size/14)
		compare(b, fmt.Sprint("one-line/", size), half+"1"+half, half+"2"+half)
	}
}

// The worst that fits in a file of 16 MiB: as many lines as can differ, in no order, and the same as one line.
func BenchmarkWorst(b *testing.B) {
	digit := oneOf(10)
	before, after := numbered(8<<20, digit), numbered(8<<20, func(i int) string { return digit(-i) })
	measure(b, "lines", before, after)
	measure(b, "one-line", strings.ReplaceAll(before, "\n", ","), strings.ReplaceAll(after, "\n", ","))
}

func measure(b *testing.B, name, before, after string) {
	b.Run(name, func(b *testing.B) {
		var patch Patch
		for b.Loop() {
			patch = Unified(before, after, 256<<10)
		}
		b.ReportMetric(float64(patch.Added+patch.Removed), "lines")
		b.ReportMetric(float64(len(patch.Text)), "patch-bytes")
	})
}

func compare(b *testing.B, name, before, after string) {
	measure(b, name+"/agentls", before, after)
	b.Run(name+"/git", func(b *testing.B) {
		dir := b.TempDir()
		require.NoError(b, os.WriteFile(filepath.Join(dir, "a"), []byte(before), 0o600))
		require.NoError(b, os.WriteFile(filepath.Join(dir, "b"), []byte(after), 0o600))
		var added, removed int
		for b.Loop() {
			git := exec.CommandContext(b.Context(), "git", "diff", "--no-index", "--numstat", "a", "b")
			git.Dir, git.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
			out, _ := git.Output() // It exits with 1 when the files differ.
			_, err := fmt.Sscan(string(out), &added, &removed)
			require.NoError(b, err)
		}
		b.ReportMetric(float64(added+removed), "lines")
	})
}
