package patch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"agentls/internal/dev/testbed"
)

// drawLines repeats lines often, as code does.
func drawLines(t *rapid.T, least, most int) []string {
	line := rapid.OneOf(
		rapid.SampledFrom([]string{"", "}", "\treturn", "\t\treturn", "+plus", "-minus", "@@ at", "*** stars", "“é”"}),
		rapid.Map(rapid.IntRange(0, 40), func(n int) string { return fmt.Sprintf("func f%d() {", n) }),
		rapid.Map(rapid.IntRange(0, 999), func(n int) string { return fmt.Sprintf("\tx = %d", n) }),
	)
	return rapid.SliceOfN(line, least, most).Draw(t, "lines")
}

func signed(sign string, lines []string) (text string) {
	for _, line := range lines {
		text += sign + line + "\n"
	}
	return text
}

// drawHunks changes some of the lines. Each hunk has old lines: OpenAI's two programs differ on where one without goes.
func drawHunks(t *rapid.T, lines []string) (hunks string) {
	for at := 0; at < len(lines) && (at == 0 || rapid.Bool().Draw(t, "more")); {
		start := rapid.IntRange(at, len(lines)-1).Draw(t, "start")
		end := rapid.IntRange(start+1, min(start+7, len(lines))).Draw(t, "end")
		anchor := ""
		if i := rapid.IntRange(at, start).Draw(t, "anchor"); i < start && strings.HasPrefix(lines[i], "func") {
			anchor = " " + lines[i]
		}
		hunks += "@@" + anchor + "\n"
		for _, line := range lines[start:end] {
			hunks += signed(rapid.SampledFrom([]string{" ", " ", "-"}).Draw(t, "sign"), []string{line})
			if rapid.IntRange(0, 2).Draw(t, "adds") == 0 {
				hunks += signed("+", drawLines(t, 1, 2))
			}
		}
		if end == len(lines) && rapid.Bool().Draw(t, "marks the end") {
			hunks += endOfFile + "\n"
		}
		at = end
	}
	return hunks
}

// refusesToGuess reports whether an error is for a hunk that fits several places, of which OpenAI takes the first.
func refusesToGuess(err error) bool {
	return err != nil && strings.Contains(err.Error(), "it fits at line")
}

const applyDiffServer = `
const { applyDiff } = await import(process.argv[1]);
for await (const line of (await import("node:readline")).createInterface({ input: process.stdin })) {
	console.log(JSON.stringify(applyDiff(...JSON.parse(line))));
}`

func TestHunksApplyAsInOpenAIsAgentsSDK(t *testing.T) {
	module := filepath.Join(testbed.Tools(), "patch/node_modules/@openai/agents-core/dist/utils/applyDiff.mjs")
	if _, err := os.Stat(module); err != nil {
		testbed.Missing(t, "@openai/agents-core")
	}
	node := exec.CommandContext(t.Context(), testbed.Need(t, "node"), "--input-type=module", "-e", applyDiffServer, module)
	if !testbed.Offline(t) {
		return
	}
	node.Env, node.Stderr = []string{"HOME=" + t.TempDir()}, os.Stderr
	stdin, err := node.StdinPipe()
	require.NoError(t, err)
	stdout, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() })
	answers := json.NewDecoder(stdout)

	same, refused := 0, 0
	for range 30 {
		rapid.Check(t, func(t *rapid.T) {
			lines := append(drawLines(t, 1, 30), "last")
			ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
			content := strings.Join(lines, ending) + rapid.SampledFrom([]string{ending, ""}).Draw(t, "last ending")
			hunks := drawHunks(t, lines)
			ours, err := update("a.go", content, hunks)
			if refusesToGuess(err) {
				refused++
				return
			}
			require.NoError(t, err)
			var theirs string
			require.NoError(t, json.NewEncoder(stdin).Encode([]string{content, hunks}))
			require.NoError(t, answers.Decode(&theirs))
			require.Equal(t, theirs, ours, "%q\n%s", content, hunks)
			same++
		})
	}
	t.Logf("%d the same, %d refused", same, refused)
	require.Greater(t, same, 4*refused)
}

func TestPatchesApplyAsInCodex(t *testing.T) {
	codex, _ := filepath.Glob(filepath.Join(testbed.Tools(), "agents/node_modules/@openai/codex-*/vendor/*/bin/codex"))
	if len(codex) == 0 {
		testbed.Missing(t, "Codex")
	}
	if !testbed.Offline(t) {
		return
	}
	home, scratch, same := t.TempDir(), t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(scratch, "")
		require.NoError(t, err)
		files, body := map[string]string{}, ""
		for i := range rapid.IntRange(1, 4).Draw(t, "files") {
			name, lines := fmt.Sprintf("file %d", i), drawLines(t, 1, 15)
			action := rapid.SampledFrom([]Action{Add, Delete, Update, moveTo}).Draw(t, "action")
			switch action {
			case Add:
				body += fmt.Sprintf("%s new/%s\n%s", Add, name, signed("+", lines))
				continue
			case Delete:
				body += fmt.Sprintf("%s %s\n", Delete, name)
			case Update:
				body += fmt.Sprintf("%s %s\n%s", Update, name, drawHunks(t, lines))
			default:
				body += fmt.Sprintf("%s %s\n%s moved/%[2]s\n%[4]s", Update, name, moveTo, drawHunks(t, lines))
			}
			files[name] = signed("", lines)
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(files[name]), 0o644))
		}
		if err := applyTo(files, wrapped(body)); !refusesToGuess(err) {
			require.NoError(t, err)
			run := exec.Command(codex[0], wrapped(body))
			run.Args[0], run.Dir, run.Env = "apply_patch", dir, []string{"HOME=" + home}
			output, err := run.CombinedOutput()
			require.NoError(t, err, "%s", output)
			require.Equal(t, filesIn(t, dir), files, body)
			same++
		}
	})
	require.Greater(t, same, 50)
}

func applyTo(files map[string]string, input string) error {
	parts, err := Parse(input)
	for _, part := range parts {
		outcome, err := Apply(part.Path, files[part.Path]+part.Content, part.Hunks)
		if err != nil {
			return err
		}
		delete(files, part.Path)
		if part.Action != Delete {
			files[cmp.Or(part.MoveTo, part.Path)] = outcome.Content
		}
	}
	return err
}

func filesIn(t *rapid.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}
