package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/session/state"
)

func write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func (rules Rules) git(t testing.TB, args ...string) {
	t.Helper()
	git := exec.Command("git", args...)
	git.Dir, git.Env = rules.Root, rules.Env
	out, err := git.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// bash returns what a line prints, even if it fails.
func (rules Rules) bash(line string) string {
	bash := exec.Command("bash", "-c", line)
	bash.Dir, bash.Env = rules.Root, rules.Env
	out, _ := bash.CombinedOutput()
	return string(out)
}

// lookingRules has no rules. Its workspace is a repository with an untracked .env, in a home folder with other files.
func lookingRules(t testing.TB) Rules {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	rules := Rules{Root: filepath.Join(home, "work"), Home: home, Mode: state.ModeAsk}
	rules.Env = environ.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "NOTES=" + home + "/notes"}
	write(t, home, map[string]string{
		"work/a.go": "", "work/b.go": "", "work/sub/c.go": "", "work/private/plan.txt": "", "work/.env": "TOKEN=dummy-4f9a8b7c6d5e # x\n",
		"notes/diary.txt": "", ".ssh/id_ed25519": "", "go/pkg/mod/m/m.go": "", "venv/lib/site-packages/p.py": "",
	})
	require.NoError(t, os.Mkdir(filepath.Join(rules.Root, "links"), 0o700))
	require.NoError(t, os.Symlink("../../notes", filepath.Join(rules.Root, "links/notes")))
	require.NoError(t, os.Symlink("../.env", filepath.Join(rules.Root, "links/settings")))
	rules.git(t, "init", "-q")
	rules.git(t, "add", "a.go", "b.go", "sub", "private")
	return rules
}

// sandboxed expects that lines run in the read-only sandbox, or that they do not.
func (rules Rules) sandboxed(t *testing.T, want bool, lines ...string) {
	t.Helper()
	for _, line := range lines {
		verdict := rules.Judge(Action{Kind: Shell, Target: line, ReadOnly: true})
		assert.Equal(t, want, verdict.Looks, "%.80q in %s: %s", line, rules.Mode, verdict.Reason)
		assert.True(t, !verdict.Looks || verdict.Decision == Allow, line)
	}
}

// The words of these prove that they only look.
var sureLines = []string{
	"ls -la", "ls -la .env", "pwd", "cd sub && grep -n x c.go | head -20", "cat a.go sub/*.go | wc -l", "wc -l {a,b}.go", "tail -n +2 < a.go",
	"nl -ba a.go | sed -n '10,20p;30p'", "sed -n '/^func a/,/^}/p' a.go", "sed -E 's|^ +||; s/[0-9]+/n/g' a.go", "sed -n '3{p;q}' a.go",
	`awk -F: 'NR>=3 && NR<9 {print NR": "$1}' a.go`, "cut -d/ -f1 a.go | sort | uniq -c | sort -rn", "jq -r '.scripts.env' package.json",
	`grep -rn "/api/" sub`, `grep -n ".*" a.go`, "grep -e .env -A3 a.go", "grep -r --include=*.go x .", "rg -n 'a|b' -S 2>/dev/null || true", "rg -g '*.go' x",
	"rg --files --hidden", `find . -type f \( -name '*.go' -o -name .env \) -not -path './.git/*'`, "tree -L 2", "du -sh .", "diff -u a.go <(ls)",
	`[ -f a.go ] && echo "--- found: $?"`, `printf '%s\n' a`, "which go", "command -v go", "LC_ALL=C timeout 5 sort a.go", "date +%F", "cat <<'E'\na\nE",
	"git status --short", "git --no-pager log --oneline -5 -- sub", "git diff --stat HEAD~1", "git -C sub diff", "git show HEAD:a.go", "git blame -L 1,5 a.go",
	"git branch -a", "git branch --list 'fix*'", "git tag --sort=-creatordate", "git remote -v", "git stash list", "git grep -n x", "git log -S x --format=%h",
}

// These seem only to look, which is enough in the sandbox.
var seemingLines = []string{
	`for f in *.go; do echo "$f"; head -3 "$f"; done`, "find sub -name '*.go' | xargs grep -l x", `find sub -type f -exec wc -l {} \;`,
	"ls sub | xargs -I{} cat sub/{}", "find sub | while read f; do wc -l $f; done", "cat $(find sub -name c.go)", "n=3; sed -n \"${n},$((n+5))p\" a.go",
	"[[ -d sub ]] && ls sub", "bash -lc 'ls | head'", "grep -rn x .", "grep -R x sub", "rg --hidden x", "grep --no-such-option x a.go",
	`cd "$(git rev-parse --show-toplevel)" && git status`, "for d in sub private; do (cd $d && ls); done", "env | sort", "echo $PATH", "/bin/ls",
	"go version", "go list ./...", "go doc fmt.Println", "go env GOROOT", "pip3 show x", "python3.12 -m pip list", "npm ls --depth=0", "cargo --version", "node -v",
	"git config user.name", "git config --get-regexp remote", "git -c color.ui=false log", "gofmt -l .", "ls | tee /dev/stderr",
	"ls /usr/lib /tmp", "cat /etc/os-release", "cat ~/go/pkg/mod/m/m.go", "grep -rn x $HOME/venv/lib/site-packages",
}

// These are meant to change something, or run code that could read any file, or would get a false answer in the sandbox.
var changingLines = []string{
	"sed -i s/a/b/ a.go", "sed -ni p a.go", "sed --in-place=.bak p a.go", "sed 'w out' a.go", "sed 's/a/b/w out' a.go", "sed s/a/b/e a.go", "sed 'r /etc/hosts' a.go",
	"sed -e p -e 'w out' a.go", "sed -f script a.go", "sed 's/[/]/g;s/w out/' a.go", `awk '{print > "out"}' a.go`, `awk '{print | "sh"}' a.go`, `awk 'BEGIN{system("x")}'`,
	`awk '{getline x < "f"}'`, "awk -f script a.go", "ls | tee out", "ls > out", "cat a.go >> b.go", "sort -o out a.go", "sort -ro out a.go", "uniq a.go out", "tree -o out",
	"find . -delete", "find . -exec rm {} +", "find . -fprint out", "ls | xargs rm", "ls | xargs sed -i p", "bash -c 'rm a.go'", "rg --pre ./x a", "gofmt -w .", "jq -n env",
	"rm a.go", "mkdir d", "ls && touch m", "date 01010000", "printf -v PATH .", "printf %n PATH", "npm install", "pip install x", "go test ./...", "go env -w A=b", "go mod tidy",
	"pytest -v", "python3 -c 'print(1)'", "node -e 1", "python3 a.py --help", "./configure --help", "./ls", "PATH=. ls", "PATH=.; ls", "export GIT_EXTERNAL_DIFF=x; git diff",
	"git add .", "git branch new", "git branch -D old", "git tag v1", "git stash", "git stash pop", "git remote add a b", "git config user.name x", "git config --unset a.b",
	"git reflog expire --all", "git diff --output=out", "git -c core.pager=x log", "git grep -Ox a", "git fetch", "git checkout .", "git 'stash list'",
	"ps aux", "curl localhost", "sudo ls", "cat < /dev/tcp/example.invalid/80",
}

func TestLookingIsFree(t *testing.T) {
	rules := lookingRules(t)
	for _, rules.Mode = range []state.Mode{state.ModeAsk, state.ModePlan} {
		rules.sandboxed(t, true, slices.Concat(sureLines, seemingLines)...)
		rules.sandboxed(t, false, slices.Concat(changingLines, touchingLines, opaqueLines)...)
	}
}

func TestWithoutASandboxOnlyWhatIsSureIsFree(t *testing.T) {
	rules := lookingRules(t)
	rules.expect(t, Allow, sureLines...)
	rules.expect(t, Ask, slices.Concat(seemingLines, changingLines, touchingLines, opaqueLines)...)
	rules.expect(t, Ask, "sort --compress-prog=x a.go", "sort --o=out a.go", "wc --files0-from=a.go", "[ -v 'a[$(touch m)]' ]", "git log --format=%GG", "git log --show-signature",
		"git diff --no-index . sub", "diff . sub", "grep -R x links", "find -L links", "rg -L x links", "rg -uu x", "rg -g '.e*' x", "rg -t sh x", "grep -r --include=* x .",
		"grep .* a.go", "cat sub/**/*.go", "cd - && ls", "cd && ls", "cat $F", "cat < $NOTES/diary.txt", "cat < /etc/hosts", "head a.go -n .env")

	write(t, rules.Root, map[string]string{"--pre=x": "", ".gitignore": "\ufeff!.env\r\n"})
	rules.expect(t, Ask, "rg x *", "rg x")
	rules.expect(t, Allow, "rg x ./*.go")
	assert.Equal(t, Ask, rules.Judge(Action{Kind: Shell, Target: "cat a.go,.env", OtherShell: true}).Decision)
}

func TestWhatIsSureChangesNothingAndShowsNoSecret(t *testing.T) {
	rules := lookingRules(t)
	files := func() string { return rules.bash(`find .. -name .git -prune -o -type f -exec cksum {} +`) }
	require.Contains(t, rules.bash("grep -r x ."), "dummy-4f9a")
	before := files()
	for _, line := range sureLines {
		assert.NotContains(t, rules.bash(line), "dummy-4f9a", line)
	}
	assert.Equal(t, before, files())
}

func TestGitRunsNoProgramOfARepositorysUnasked(t *testing.T) {
	for name, text := range map[string]string{
		".git/config": "[core]\r\n\tFSMonitor = ./x\r\n", ".git/config.worktree": "[diff] external=./x", ".git/hooks/post-index-change": "", "sub/HEAD": "",
	} {
		rules := lookingRules(t)
		rules.expect(t, Allow, "cd sub && git status")
		write(t, rules.Root, map[string]string{name: text})
		rules.expect(t, Ask, "cd sub && git status", "git -C sub diff")
	}
	rules := lookingRules(t)
	rules.Mode = state.ModeEdit
	rules.git(t, "config", "branch.external.remote", "origin")
	rules.git(t, "config", "core.hooksPath", ".husky/_")
	rules.expect(t, Allow, "git diff > changes.patch")
	rules.expect(t, Ask, "echo x > sub/HEAD; git -C sub status", "echo x > ./--pre=sh; rg x *.go*", "echo '!.env' > .ignore; rg x")
}

func TestRulesHoldForCommandsThatLook(t *testing.T) {
	rules := lookingRules(t)
	rules.Deny, rules.Ask = []string{"shell(git log *)"}, []string{"shell(wc *)"}
	rules.sandboxed(t, false, "git log", "ls | wc -l", "ls | xargs wc")
	rules.expect(t, Deny, "git log")
	rules.expect(t, Ask, "ls | wc -l")
}

func TestOnlyThePartThatChangesNeedsAGrant(t *testing.T) {
	const line = `cd sub && go test ./... 2>&1 | grep -v ok | tail -20; echo "exit $?"`
	rules := lookingRules(t)
	rules.Allow = rules.Judge(Action{Kind: Shell, Target: line}).Grants
	assert.Equal(t, []string{"shell(go test *)"}, rules.Allow)
	rules.sandboxed(t, false, line)
	rules.expect(t, Allow, line)
}

func TestExpansionIsBounded(t *testing.T) {
	many := func(name string) string { return strings.Repeat("$"+name, 5000) }
	lookingRules(t).expect(t, Ask, "a=$a$a; cat $a", "a="+many("b")+"; b="+many("c")+"; c="+many("a")+"; cat "+many("a"), "cat {1..999999999}", "cat "+strings.Repeat("{a,b}", 500))
}

func BenchmarkLooking(b *testing.B) {
	rules := lookingRules(b)
	for name, readOnly := range map[string]bool{"sandbox": true, "none": false} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules.Judge(Action{Kind: Shell, Target: "cd sub && git status && grep -rn x . | head", ReadOnly: readOnly})
			}
		})
	}
}
