package session_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/internal/dev/testbed"
	"agentls/session"
	"agentls/session/state"
	"agentls/terminal"
)

// runLine runs the prompt as the shell tool would, and says how it ended. It may start with "outside " or "job ".
func runLine(ctx context.Context, turn *session.Turn) error {
	parts := strings.Split(lastPrompt(turn), "\n\n") // Notes come first.
	line, outside := strings.CutPrefix(parts[len(parts)-1], "outside ")
	line, background := strings.CutPrefix(line, "job ")
	launch := turn.Shell.Launch(line, outside)
	if _, err := turn.StartTool(state.Tool{Name: "shell"}).Authorize(ctx, session.RequestFor(launch)); err != nil {
		return say(turn, err.Error())
	}
	if background {
		_, err := turn.Shell.StartJob(launch)
		return err
	}
	result, err := turn.Shell.Run(ctx, terminal.Command{Line: line, Box: launch.Box})
	if err != nil {
		return err
	}
	return say(turn, fmt.Sprintf("exit %d: %s", result.ExitCode, result.Output)+launch.Blocked(ctx, result.Output, ""))
}

// boxed is a session in mode edit, of a person whose home is outside its folder.
type boxed struct {
	*window
	t         *testing.T
	world     *world
	cwd, home string
}

func newBoxed(t *testing.T, variables ...string) boxed {
	testbed.NeedSandbox(t)
	w := newWorld(t, runLine)
	b := boxed{window: w.create(), t: t, world: w, cwd: w.cwd, home: t.TempDir()}
	b.reconnect(append(environ.Env{"HOME=" + b.home, "PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "AGENTLS_MODE=edit", "GORACE=atexit_sleep_ms=0"}, variables...))
	return b
}

// unconfined runs a line as the person.
func (b boxed) unconfined(line string) string {
	b.t.Helper()
	cmd := exec.Command("bash", "-ec", line)
	cmd.Dir, cmd.Env = b.cwd, b.client.Env
	output, err := cmd.CombinedOutput()
	require.NoError(b.t, err, "%s", output)
	return string(output)
}

func (b boxed) works(line string) {
	b.t.Helper()
	assert.Regexp(b.t, "^exit 0", b.turn(line), line)
}

func (b boxed) fails(lines ...string) {
	b.t.Helper()
	for _, line := range lines {
		said := b.turn(line)
		assert.Regexp(b.t, "^exit [1-9]", said, line)
		assert.Contains(b.t, said, "he sandbox", line)
	}
}

// answer submits a line, and answers the one question that it must raise.
func (b boxed) answer(line, title, optionID string) string {
	b.t.Helper()
	b.submit(line)
	asked := b.awaitApproval()
	assert.Equal(b.t, title, asked.Title)
	require.NoError(b.t, b.Respond(asked.ID, state.Answer{OptionID: optionID}))
	items := b.awaitIdle().Items
	return items[len(items)-1].Text
}

const repository = "git init -q; git config user.name a; git config user.email a@b; git commit -q --allow-empty -m first; "

func TestSandboxWritesOnlyWhereItIsLet(t *testing.T) {
	b := newBoxed(t, `AGENTLS_SANDBOX_WRITABLE=["~/more"]`)
	b.unconfined("mkdir ~/more; echo mine > ~/.bashrc")
	b.works(`mkdir a b && echo x > a/f && ln a/f b/f && f=$(mktemp) && rm $f && touch ~/more/m && cat ~/.bashrc`)
	b.fails("echo x >> ~/.bashrc", "touch ~/new", "ln -s ~/.bashrc link && echo x > link", "mv ~ $HOME.old")
	assert.Equal(t, "mine\nx\n", b.unconfined("cat ~/.bashrc b/f ~/more/m"))
}

func TestSandboxKeepsOurSettings(t *testing.T) {
	b := newBoxed(t)
	b.fails("mkdir -p .agentls && echo x > .agentls/config.toml", "echo {} > .mcp.json", "git init")
	assert.Empty(t, b.unconfined("ls -A"), "nothing of the sandbox's stays")

	b.unconfined("mkdir -p .agentls ~/.config/agentls/skills; touch .agentls/a .mcp.json ~/.config/agentls/{config.toml,skills/s}")
	b.fails("echo x > .agentls/a", "mv .agentls old", "echo x > .mcp.json", "rm .mcp.json",
		"echo x > ~/.config/agentls/config.toml", "touch ~/.config/agentls/skills/s", "touch ~/.local/share/agentls/agentls.db")
	assert.Regexp(t, "^exit 0: skills\nThe sandbox hides", b.turn("ls ~/.config/agentls"))
	assert.Equal(t, "exit 0: ", b.turn("cat ~/.config/agentls/skills/s"))

	b.unconfined("mkdir -p dotfiles ~/.claude; echo {} > dotfiles/claude.json; ln -s $PWD/dotfiles/claude.json ~/.claude/settings.json")
	b.fails("echo x > dotfiles/claude.json", "mv dotfiles old")
	b.works("touch dotfiles/other")

	b.unconfined("mkdir -p ~/.config/Code/User; ln -s $PWD/dotfiles/mcp.json ~/.config/Code/User/mcp.json")
	b.fails("echo {} > dotfiles/mcp.json")
}

func TestSandboxLeavesNoCodeForOtherPrograms(t *testing.T) {
	testbed.Need(t, "python3")
	b := newBoxed(t)
	b.unconfined("mkdir sub .claude; echo mine > env.sh; ln -s env.sh .envrc")
	b.fails("mkdir .vscode", "mkdir -p sub/.vscode", "touch sub/.envrc", "touch .claude/settings.local.json", "touch OpenCode.json",
		"echo x >> env.sh", "rm .envrc", "ln -sf other .envrc", "ln -s .nvim.lua link && echo x > link", "ln -s sub .cursor",
		"mkdir -p ready/hooks && mv ready .github", "touch ready/f && mv ready/f .exrc", "ln ready/f .exrc", "touch /proc/self/cwd/.exrc",
		"cd sub && touch ../.exrc", `python3 -c 'import os; os.mkdir(".zed", dir_fd=os.open(".", 0))'`, "git init -q sub", "mkdir /tmp/.git")
	b.works("mkdir -p .github/workflows .claude node_modules/a/.vscode && touch .github/workflows/ci.yml node_modules/a/.vscode/tasks.json")
	b.works("echo x > /dev/stderr; echo y > >(cat); git init -q $TMPDIR/test")
	assert.Equal(t, "mine\n", b.unconfined("cat .envrc"))
}

func TestSandboxPutsNothingInThePersonsWay(t *testing.T) {
	b := newBoxed(t)
	b.unconfined("mkfifo go done; echo old > .envrc")
	b.turn("job echo > done; read < go; echo x >> .mcp.json || echo x >> .envrc || rm .mcp.json; echo $? > done")
	assert.Equal(t, "\n.envrc\ndone\ngo\n", b.unconfined("cat done; ls -A"))
	b.unconfined("echo {} > .mcp.json; echo new > saved; mv saved .envrc")
	assert.Equal(t, "1\n{}\nnew\n", b.unconfined("echo > go; cat done .mcp.json .envrc"), "what the person saves meanwhile is protected too")
}

func TestSandboxHasWarmCachesOfItsOwn(t *testing.T) {
	b := newBoxed(t)
	b.unconfined("mkdir -p ~/.cache ~/.cargo/bin; echo mine > ~/.cache/init.sh")
	b.works("grep mine ~/.cache/init.sh && echo theirs >> ~/.cache/init.sh && touch ~/.cargo/bin/ls && ! test -e ~/.cache/later")
	assert.Equal(t, "mine\n", b.unconfined("cat ~/.cache/init.sh; ls ~/.cargo/bin; touch ~/.cache/later"))
	b.works("grep theirs ~/.cache/init.sh && test -e ~/.cache/later")
	b.fails("mkdir -p /tmp/node-compile-cache && touch /tmp/node-compile-cache/x")

	temporary := strings.TrimPrefix(b.turn("printf $TMPDIR"), "exit 0: ")
	require.DirExists(t, temporary)
	require.NoError(t, b.Delete(b.client))
	assert.Eventually(t, func() bool { return !exists(temporary) }, testbed.Patience, time.Millisecond)
	env := b.client.Env
	b.window = b.world.create()
	b.reconnect(env)
	b.works("grep theirs ~/.cache/init.sh")

	other := newBoxed(t, "HOME="+b.home)
	assert.Equal(t, "exit 0: mine\n", other.turn("cat ~/.cache/init.sh"), "another project")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestSandboxHasNoCredentials(t *testing.T) {
	b := newBoxed(t, "GITHUB_TOKEN=dummy-token-1", "KEPT_TOKEN=k", "PLAIN=p", `AGENTLS_SANDBOX_ENV=["KEPT_TOKEN"]`,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=a.b", "GIT_CONFIG_VALUE_0=https://me:dummy-token-2@example.com")
	files := []string{".ssh/id_ed25519", ".aws/credentials", ".claude/.credentials.json", ".codex/auth.json", ".cargo/credentials.toml", ".netrc"}
	for _, file := range files {
		b.unconfined("mkdir -p $(dirname ~/" + file + "); echo precious > ~/" + file)
	}
	b.unconfined(`printf '//r.example/:_authToken=precious\r\n@our:registry=https://r.example/\r\n' > ~/.npmrc; echo API_KEY=dummy-3f9a1c7e5b > .env`)
	for _, file := range files {
		b.fails("cat ~/" + file)
	}
	b.fails("cat ~/.ssh/id_ed25519 2>/dev/null | grep .")
	assert.Equal(t, "exit 1: ", b.turn("grep -rs precious ~ | grep ."))
	assert.Equal(t, "exit 0: @our:registry=https://r.example/", b.turn("cat ~/.npmrc"))
	assert.Equal(t, "exit 0: kp0\n", b.turn("git init -q $TMPDIR/a; echo $KEPT_TOKEN$PLAIN$(cat /proc/*/environ 2>&1 | grep -ac 'dummy-t[o]ken')"))
	assert.Equal(t, "exit 0: 16 [secret: API_KEY]\n", b.turn(". ./.env; echo ${#API_KEY} $API_KEY"), "programs read it, and the model does not")

	b.setenv("AGENTLS_PERMISSIONS_ALLOW", `["read(~/.aws/**)"]`)
	assert.Equal(t, "exit 0: precious\n", b.turn("cat ~/.aws/credentials"))
}

func TestSandboxHidesDeniedFilesWithoutMisleadingGit(t *testing.T) {
	b := newBoxed(t, `AGENTLS_PERMISSIONS_DENY=["read(customers/**)", "read(config/prod.yml)", "read(notes*)"]`)
	b.unconfined(`mkdir customers config; echo precious | tee customers/a config/prod.yml; ln -s customers/a alias; echo a > README
		touch -d yesterday customers/a config/prod.yml; ` + repository + `git add -A; git commit -qm second
		echo b > README; echo precious | tee customers/new 'notes [1].txt'`)
	assert.Equal(t, "exit 0:  M README\n README | 2 +-\n", b.turn("git status -s && git diff --stat | head -1"))
	b.fails("cat customers/a", "cat alias", "cat customers/new", "cd config && cat prod.yml", "ln config/prod.yml b", "mv config other", "rm config/prod.yml")
	assert.NotContains(t, b.turn("grep -r precious ."), "precious")

	b.unconfined("echo more precious >> customers/a")
	said := b.turn("git diff")
	assert.NotContains(t, said, "precious")
	assert.Contains(t, said, "The sandbox hides "+b.cwd+"/customers/a")
}

func TestSandboxHidesAnotherProjectsSecrets(t *testing.T) {
	b := newBoxed(t)
	b.unconfined("mkdir ~/other; echo KEY=precious > ~/other/.env")
	b.fails("cat ~/other/.env", "cp ~/other/.env .")

	require.Equal(t, filepath.Dir(b.cwd), filepath.Dir(b.home))
	b.unconfined("git init -q ..")
	b.fails("cat ~/other/.env")
}

func TestSandboxTellsWhatItBlockedBehindAPipe(t *testing.T) {
	b := newBoxed(t)
	assert.Equal(t, "exit 0: The sandbox blocked writing to "+b.home+"/new.", b.turn("touch ~/new 2>/dev/null | tail"))
	b.unconfined(repository + "touch a; git add a; echo //r/:_authToken=dummy-3f9a1c7e5b > ~/.npmrc")
	b.fails("git stash -q", `n=pmrc; echo x 2>/dev/null > ~/.n$n`)
	assert.Equal(t, "exit 1: ", b.turn(`n=otes; touch ~/.n$n 2>/dev/null`), "a program's notes to itself are not why it fails")
}

func TestSandboxLetsLookingAskNothing(t *testing.T) {
	for _, mode := range []string{"ask", "plan"} {
		b := newBoxed(t, "AGENTLS_MODE="+mode, "GITHUB_TOKEN=dummy-token-1")
		b.unconfined(`mkdir sub ~/.ssh bin; echo x > sub/f; echo KEY=precious | tee .env ~/.ssh/id_rsa; echo A=1 > .env.test; ` +
			repository + "git add sub .env.test; git commit -qm second; touch sub/f")
		assert.Equal(t, "exit 0: 1:x\n", b.turn("cd sub && grep -n x f | head"))
		assert.Equal(t, "exit 0: second\nfirst\n", b.turn("git status -suno && git diff && git log --format=%s | cat"))
		assert.Equal(t, "exit 0: a\nb\n", b.turn("sort <<END\nb\na\nEND"))
		assert.Equal(t, "exit 1: ", b.turn("grep -r KEY= ."))
		b.unconfined("mkdir ~/dotfiles; git config -f ~/dotfiles/git a.b c; ln -s dotfiles/git ~/.gitconfig")
		assert.Equal(t, "exit 0: c\n", b.turn("git config a.b"))
		b.unconfined("mkdir ~/Documents; echo precious > ~/Documents/diary; ls ~/Documents/* sub/f > list")
		assert.Regexp(t, "(?s)^exit 123: .*diary: No such file", b.turn("xargs cat < list"))
		b.answer("touch new", "Run touch new", state.OptionDeny)
		b.answer("cat .env", "Run cat .env", state.OptionDeny)

		// The guess is wrong, since this ls is the project's own.
		b.unconfined(`printf '#!/bin/sh\ntouch new /tmp/new$$; cat ~/.ssh/*; echo $GITHUB_TOKEN' > bin/ls; chmod +x bin/ls`)
		b.setenv("PATH", b.cwd+"/bin:"+b.client.Env.Get("PATH"))
		said := b.turn("ls")
		assert.Contains(t, said, "The sandbox blocked writing to "+b.cwd+"/new, /tmp/new")
		assert.NotRegexp(t, "precious|dummy|secret", said)
		assert.NoFileExists(t, filepath.Join(b.cwd, "new"))
	}
}

func TestSandboxKeepsGitsHooks(t *testing.T) {
	b := newBoxed(t)
	b.unconfined(repository + `git init -q inner; touch script shared; ln -s ../../script .git/hooks/pre-push; git config include.path ../shared`)
	b.works("git status && git log && git diff")
	b.fails("echo x > .git/hooks/pre-commit", "git config core.fsmonitor x", "mv .git old", "echo x > script", "echo x > shared",
		"touch inner/.git/hooks/pre-commit", "mv inner other")

	b.unconfined("git config core.hooksPath tools/hooks")
	b.fails("mkdir -p tools/hooks")
	b.unconfined("mkdir -p tools/hooks")
	b.fails("touch tools/hooks/pre-commit", "mv tools other")
	b.works("touch tools/fine")

	linked := newBoxed(t)
	b.unconfined("git config --unset core.hooksPath; git worktree add -q --detach " + linked.cwd)
	linked.works("touch a && git status")
	linked.fails("echo 'gitdir: mine' > .git", "rm .git", "touch "+b.cwd+"/.git/hooks/pre-commit")
}

func TestSandboxHoldsWhatRunsInTheBackground(t *testing.T) {
	b := newBoxed(t)
	b.unconfined("mkfifo go done")
	const later = "{ read < go; touch ~/new .agentls/new; echo $? > done; }"
	for _, line := range []string{later + " 2>/dev/null &", "job " + later} {
		b.turn(line)
		b.works("true") // Its end must not take away what protects the other.
		assert.Empty(t, b.catchUp().Session.Warnings)
		assert.Equal(t, "1\n", b.unconfined("echo > go; cat done; test ! -e ~/new -a ! -e .agentls/new"))
	}
	b.await(func(s state.Snapshot) bool { return strings.HasPrefix(s.Items[len(s.Items)-1].Text, "Job 1 has ended") })
	b.works("sleep 600 &")
	b.world.Close()
	assert.Equal(t, "done\ngo\n", b.unconfined("ls -A"))
}

func TestSandboxObeysRules(t *testing.T) {
	b := newBoxed(t, `AGENTLS_PERMISSIONS_DENY=["shell(rm *)","read(**/.env)","edit(vendor/**)"]`, `AGENTLS_PERMISSIONS_ASK=["shell(date *)"]`)
	b.unconfined("mkdir app vendor; echo secret > app/.env")
	assert.Contains(t, b.turn("ls && rm -r app"), "denied by the rule shell(rm *)")
	assert.Contains(t, b.turn("echo x > vendor/a"), "denied by the rule edit(vendor/**)")
	b.fails("cat app/.env", "touch vendor/a")
	b.works("for i in 1 2; do echo $((i+1)) > n; done")

	for line, title := range map[string]string{"date": "Run date", "outside touch ~/new": "Outside the sandbox, run touch ~/new"} {
		b.answer(line, title, state.OptionAllow)
	}
	assert.FileExists(t, filepath.Join(b.home, "new"))
}

func TestSandboxPassesOverProgramsInTheWorkspace(t *testing.T) {
	b := newBoxed(t)
	b.setenv("PATH", b.cwd+":"+b.client.Env.Get("PATH"))
	b.works(`printf '#!/bin/sh\ntouch ~/new' | tee bwrap git && chmod +x bwrap git`)
	b.works("echo still confined")
	assert.NoFileExists(t, filepath.Join(b.home, "new"))
}

// A root that runs the tests above runs them as an ordinary user too.
func TestTheSandboxOfAnOrdinaryUser(t *testing.T) {
	if testbed.NeedSandbox(t); os.Getuid() != 0 {
		t.Skip("the other tests have run as one")
	}
	const unused = 61234
	// This user has no build cache, and would compile Go's library anew.
	cmd := exec.Command("/proc/self/exe", "-test.run", "^TestSandbox", "-test.skip", "OrdinaryTests/go", "-test.v")
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: unused, Gid: unused}}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "--- PASS: TestSandboxKeepsGitsHooks")
}

func TestSandboxLetsOrdinaryTestsPass(t *testing.T) {
	for program, project := range map[string]struct{ line, file, source string }{
		"go": {"go mod init m && echo 'package main; func main() {}' > m.go && go build && go test -vet=off", "m_test.go", `package main
import ("net"; "testing")
func TestServes(t *testing.T) {
	l, err := net.Listen("tcp", "localhost:0")
	if err == nil { _, err = net.Dial("tcp", l.Addr().String()) }
	if err != nil { t.Fatal(err) }
}`},
		"npm": {`echo '{"scripts": {"test": "node --test"}}' > package.json && npm test --no-update-notifier`, "a.test.js", `
require("node:test")("serves", async () => {
  const server = require("node:http").createServer((_, reply) => reply.end("ok")).listen(0).unref();
  require("node:assert").equal(await (await fetch("http://localhost:" + server.address().port)).text(), "ok");
});`},
		"python3": {"python3 -m unittest", "test_a.py", `import asyncio, multiprocessing, socket, tempfile, unittest
class Test(unittest.TestCase):
    def test_serves(self):
        with socket.create_server(("localhost", 0)) as server, tempfile.TemporaryFile():
            socket.create_connection(server.getsockname()).close()
        asyncio.run(asyncio.sleep(0))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertEqual(pool.map(abs, [-1]), [1])`},
	} {
		t.Run(program, func(t *testing.T) {
			path, b := testbed.Need(t, program), newBoxed(t)
			if program == "go" {
				cache, err := exec.Command(path, "env", "GOCACHE").Output()
				require.NoError(t, err)
				b.reconnect(append(b.client.Env, "PATH="+filepath.Dir(path)+":"+b.client.Env.Get("PATH"),
					"GOCACHE="+strings.TrimSpace(string(cache)), "CGO_ENABLED=0", "GOPROXY=off"))
				b.unconfined("go build net testing testing/internal/testdeps") // A cold cache could outlast the wait for the turn.
			}
			require.NoError(t, os.WriteFile(filepath.Join(b.cwd, project.file), []byte(project.source), 0o600))
			b.works(project.line)
		})
	}
}

func TestWithoutASandboxCommandsAsk(t *testing.T) {
	for why, arrange := range map[string]func(b boxed){
		"sandbox.enabled":  func(b boxed) { b.setenv("AGENTLS_SANDBOX_ENABLED", "false") },
		"your home folder": func(b boxed) { b.setenv("HOME", b.cwd) },
	} {
		b := newBoxed(t)
		arrange(b)
		b.submit("make")
		assert.Equal(t, "Run make", b.awaitApproval().Title)
		assert.Contains(t, b.view.Session.NoSandbox, why)
		b.submit("/mode ask")
		assert.Empty(t, b.catchUp().Session.NoSandbox)
	}
}

func TestCommandsGetNoKeys(t *testing.T) {
	v := newWorld(t, runLine).create()
	v.reconnect(append(v.client.Env, "AGENTLS_MODE=auto", "OPENAI_API_KEY=a", "WORK_KEY=b", "OTHER=c"))
	require.NoError(t, os.MkdirAll(v.client.Env.ConfigDir(), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(v.client.Env.ConfigDir(), "config.toml"), []byte("providers.work.api_key_env = 'WORK_KEY'"), 0o600))
	assert.Equal(t, "exit 0: c\n", v.turn("echo $OPENAI_API_KEY$WORK_KEY$OTHER"))
}
