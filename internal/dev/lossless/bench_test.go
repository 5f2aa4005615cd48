//go:build unix

package lossless_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

const mib = 1 << 20

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func run(b *testing.B, bed *testbed.Bed, script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = bed.Dir, bed.Env
	output, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", output)
}

func mibIn(b *testing.B, dir string) (size float64) {
	require.NoError(b, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += float64(info.Size()) / mib
		}
		return err
	}))
	return size
}

const gitSetup = "git init -q; git config user.name a; git config user.email a@b; git config gc.auto 0; git add -A; git commit -qm first"

// BenchmarkEdits makes one-line edits of a 10 MB file, a turn each. Beside that, git commits some such edits.
func BenchmarkEdits(b *testing.B) {
	const lines, commits = 200_000, 10
	for _, edits := range []int{110, 1100} {
		b.Run(fmt.Sprint(edits), func(b *testing.B) {
			bed, chance := testbed.New(b), rand.New(rand.NewPCG(1, 1))
			bed.Model(obedientModel)
			var text strings.Builder
			for n := range lines {
				fmt.Fprintf(&text, "line %06d: %016x %020d\n", n, chance.Uint64(), chance.Uint64())
			}
			bed.Write("big", text.String())
			s := bed.Editor("--mode", "auto").NewSession(api.NewParams{})
			params, data := api.SessionParams{SessionID: s.ID}, bed.Env.DataDir()
			empty := mibIn(b, data)
			editing := timed(func() {
				for i, n := range chance.Perm(lines)[:edits] {
					if i%100 == 99 { // The bed ends a process after some minutes.
						earlier := s.Editor
						s = bed.Editor().Attach(s.ID)
						earlier.Close()
					}
					s.Turn(call("edit", scripted.Args{"path": "big", "old": fmt.Sprintf("line %06d:", n), "new": "edited:"}))
					s.Turn("/clear")
				}
			})
			require.Equal(b, edits, strings.Count(bed.Read("big"), "edited:"))
			edited := mibIn(b, data)
			fork := testbed.Call(s.Editor, api.SessionFork, params)
			forked := mibIn(b, data)
			undoing := timed(func() { testbed.Call(s.Editor, api.SessionUndo, params) })
			testbed.Call(s.Editor, api.SessionDelete, params)
			testbed.Call(s.Editor, api.SessionDelete, api.SessionParams{SessionID: fork.ID})

			run(b, bed, gitSetup)
			inGit := mibIn(b, bed.Path(".git"))
			committing := timed(func() {
				run(b, bed, fmt.Sprintf("for n in $(seq %d); do sed -i ${n}000s/^/git/ big; git commit -qam $n; done", commits))
			})
			perEdit, perCommit := editing.Seconds()/float64(edits), committing.Seconds()/commits
			for unit, figure := range map[string]float64{
				"ns/op": 0, "added-MiB": edited - empty, "fork-MiB": forked - edited, "after-delete-MiB": mibIn(b, data),
				"edit-ms": 1000 * perEdit, "edit/git-commit": perEdit / perCommit, "undo-ms": 1000 * undoing.Seconds(),
				"git-MiB/commit": (mibIn(b, bed.Path(".git")) - inGit) / commits,
			} {
				b.ReportMetric(figure, unit)
			}
		})
	}
}

// BenchmarkUndo takes back a command that changed many files, beside git checkout.
func BenchmarkUndo(b *testing.B) {
	for _, files := range []int{1500, 15_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			bed := testbed.New(b)
			bed.Model(obedientModel)
			for n := range files {
				bed.Write(fmt.Sprintf("d%d/f%d", n/100, n), strings.Repeat(fmt.Sprintln("line of file", n), 60))
			}
			run(b, bed, gitSetup)
			const change = "for name in d*/*; do echo changed >> $name; done"
			s := bed.Editor("--mode", "auto").NewSession(api.NewParams{})
			s.Turn(shell(change))
			undoing := timed(func() {
				require.Len(b, testbed.Call(s.Editor, api.SessionUndo, api.SessionParams{SessionID: s.ID}).Restored, files)
			})
			listing := timed(func() {
				require.NotEmpty(b, testbed.Call(s.Editor, api.ChatComplete, api.CompleteParams{SessionID: s.ID, Text: "/recover d0/f1"}).Choices)
			})
			run(b, bed, change)
			checkout := timed(func() { run(b, bed, "git checkout -q .") })
			for unit, figure := range map[string]float64{
				"ns/op": 0, "undo-ms": 1000 * undoing.Seconds(), "undo/git-checkout": undoing.Seconds() / checkout.Seconds(),
				"recover-search-ms": 1000 * listing.Seconds(),
			} {
				b.ReportMetric(figure, unit)
			}
		})
	}
}
