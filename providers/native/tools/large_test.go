package tools_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestRipgrepChangesNoResult(t *testing.T) {
	rg := testbed.Need(t, "rg")
	bed := testbed.New(t)
	for i := range 1000 {
		bed.Write(fmt.Sprint("a/", i), "")
	}
	for name, text := range map[string]string{
		".git/HEAD": "needle", ".gitignore": "ignored\n", ".ignore": "crlf\n", "z/ignored": "needle", "z/crlf": "\ufeffneedle\r\n", "z/.hidden": "éneedle",
		"z/inner/.git/HEAD": "", "z/inner/ignored": "NEEDLE 12-3", "z/binary": "\x00needle", "z/denied": "needle", "z/other": "hay",
	} {
		bed.Write(name, text)
	}
	require.NoError(t, os.Symlink("crlf", bed.Path("z/link")))
	bed.Configure("permissions.deny = ['read(z/denied)']")
	search := func(path string) (found []string, told []string) {
		bed.Setenv("PATH", path)
		told, items := start(bed, state.ModeAsk, call("grep", args{"pattern": `^needle$`}),
			call("grep", args{"pattern": `\bneedle`, "ignore_case": true}), call("grep", args{"pattern": `(\d+-\d|h.y)\z`})).finish()
		for _, item := range items {
			found = append(found, item.Text)
		}
		return found, told
	}
	alone, _ := search(bed.Path("nowhere"))
	helped, told := search(filepath.Dir(rg))
	assert.Equal(t, "z/crlf:1:needle\nz/link:1:needle\n", alone[0])
	assert.Equal(t, alone, helped)
	for _, text := range told {
		assert.Contains(t, text, "rules may have kept paths out", "ripgrep must have answered, and told nothing of a denied file")
	}
}

func TestRipgrepMissesNoTrackedFile(t *testing.T) {
	testbed.Need(t, "rg")
	git := testbed.Need(t, "git")
	bed := testbed.New(t)
	for i := range 1000 {
		bed.Write(fmt.Sprint("a/", i), "")
	}
	bed.Write(".gitignore", "z/\n")
	bed.Write("z/tracked", "needle")
	bed.Write("z/untracked", "needle")
	bed.Write("notes.private", "needle")
	bed.Write(filepath.Join(bed.Env.Get("XDG_CONFIG_HOME"), "git", "ignore"), "*.private\n")
	for _, command := range [][]string{{"init"}, {"add", "-f", "z/tracked"}} {
		cmd := exec.Command(git, command...)
		cmd.Dir, cmd.Env = bed.Dir, bed.Env
		require.NoError(t, cmd.Run())
	}
	told, _ := start(bed, state.ModeAsk, call("grep", args{"pattern": "needle"}), call("glob", args{"pattern": "{z/*,*.private}"})).finish()
	assert.Equal(t, []string{"z/tracked:1:needle\n", "z/tracked\n"}, told)
}

// BenchmarkLargeTree times whole turns and requests of the real binary, in a tree of 100,000 files.
func BenchmarkLargeTree(b *testing.B) {
	const pattern = `\w+Missing\(`
	rg, bed := testbed.Need(b, "rg"), testbed.New(b)
	for i := range 100_000 {
		bed.Write(fmt.Sprintf("services/team%d/module%d/handler_%d.go", i/2500, i/50, i), strings.Repeat("func handle(request *Request) error { return nil }\n", 60))
	}
	bed.Model(func(request scripted.Request) scripted.Reply {
		if _, step := request.Prompt(); step == 0 {
			return scripted.Use("grep", args{"pattern": pattern})
		}
		return scripted.Say("done")
	})
	with := bed.Editor("--standalone").NewSession(api.NewParams{})
	bed.Setenv("PATH", bed.Path("nowhere"))
	without := bed.Editor("--standalone").NewSession(api.NewParams{})
	complete := func(query string) func() {
		return func() {
			require.NotEmpty(b, testbed.Call(with.Editor, api.ChatComplete, api.CompleteParams{SessionID: with.ID, Text: query}).Choices)
		}
	}
	cases := map[string]func(){
		"rg":              func() { assert.EqualError(b, exec.Command(rg, "--no-config", pattern, bed.Dir).Run(), "exit status 1") },
		"grep":            func() { with.Turn("search") },
		"grep-without-rg": func() { without.Turn("search") },
		"mention-literal": complete("@handler_123"),
		"mention-fuzzy":   complete("@mod12hand"),
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, run := range cases {
			complete("@h")() // The list of names may have lapsed.
			began := time.Now()
			run()
			times[name] = append(times[name], time.Since(began))
		}
	}
	median := func(name string) float64 {
		return slices.Sorted(slices.Values(times[name]))[len(times[name])/2].Seconds() * 1000
	}
	for name := range times {
		b.ReportMetric(median(name), name+"-ms")
	}
	b.ReportMetric(median("grep")/median("rg"), "grep/rg")
	b.ReportMetric(0, "ns/op")
}
