//go:build unix

package shell_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func propose(command string) scripted.Reply {
	return scripted.Use("run_command_in_current_shell", scripted.Args{"summary": "Make the missing file", "command": command})
}

// Each profile has a strict mode where there is one, a hook that shows the last status, and the integration once more.
var profiles = map[string]struct{ path, text, failedHook, twoLines string }{
	"bash": {
		"home/.bashrc", "set -u\nHISTCONTROL=ignoreboth\nPROMPT_COMMAND='echo \"hook $?\"; PS1=\"ready> \"'\neval \"$(agentls shell-init bash)\"\n",
		"hook 1", "echo 'it'\\''s\tok!' > missing\ncat missing",
	},
	"zsh": {
		"home/.zshrc", "set -u\nprecmd() { echo \"hook $?\"; PS1='ready> ' }\neval \"$(agentls shell-init zsh)\"\n",
		"hook 1", "echo 'it'\\''s\tok!' > missing\ncat missing",
	},
	"fish": {
		"config/fish/config.fish", "function fish_prompt; echo \"hook $status\"; echo -n 'ready> '; end\nagentls shell-init fish | source\n",
		"hook 1", "echo 'it\\'s\tok!' > missing\ncat missing",
	},
	"pwsh": {
		"config/powershell/profile.ps1",
		"Set-StrictMode -Version Latest\nfunction prompt { \"hook $?`nready> \" }\nagentls shell-init pwsh | Out-String | Invoke-Expression\n",
		"hook False", "\"it's\tok!\" > missing\ncat missing",
	},
}

func TestACommandFailsAndIsFixed(t *testing.T) {
	for shell, profile := range profiles {
		t.Run(shell, func(t *testing.T) {
			d := newDesk(t)
			testbed.Need(t, shell)
			d.Write(filepath.Join(d.Root, profile.path), profile.text)
			d.Write("é 100%/keep", "")
			model := d.Model(scripted.List(propose(profile.twoLines), scripted.Say("It passes now.")))
			p := d.shell(shell)

			p.enter("cd 'é 100%'; echo moved$(echo here)")
			p.await("\nmoved")
			p.awaitPrompt()
			p.enter("cat missing 'café;%'")
			p.await("✗ exit 1 · alt+r to fix", profile.failedHook)
			p.awaitPrompt()
			assert.Empty(t, model.Requests())

			p.press("-l", "half typed")
			p.press("M-r")
			p.await("Make the missing file", "Run", "Insert", "Dismiss")
			assert.Equal(t, "1", p.format("#{alternate_on}"))
			asked := model.Requests()[0].Last().Text
			for _, part := range []string{"This " + shell + " command failed with exit code 1", d.Path("é 100%"), "\ncat missing 'café;%'\n", "No such file"} {
				assert.Contains(t, asked, part)
			}

			p.press("Tab", "Enter")
			p.await("✗ exit 1", "agentls has answered")
			assert.Equal(t, "it's\tok!\n", d.Read("é 100%/missing"))
			assert.Regexp(t, `(?s)^it's\tok!\s+(hook 0\s+)?The user chose Run. Exit code: 0`, model.Requests()[1].Last().Text)
			p.press("F12")
			p.await("It passes now.")
			assert.NotContains(t, p.screen(), "to fix")
		})
	}
}

func TestInsertRunsNothing(t *testing.T) {
	d := newDesk(t)
	d.Model(scripted.List(propose("touch one\ntouch two\n"), scripted.Say("Yours.")))
	p := d.shell()
	p.press("F12")
	p.enter("make two files")
	p.await("Insert")
	p.press("Tab", "Tab", "Enter")
	p.await(`ready> eval $'touch one\ntouch two'`)
	p.until("the turn's end", func() bool { return strings.Contains(d.Run("sessions", "list").Stdout, "idle") })
	assert.NoFileExists(t, d.Path("one"))
	assert.NotContains(t, p.screen(), "answered", "news would cover a long command")
	p.enter("; echo made $(ls)")
	p.await("made one two", "agentls has answered")
	p.press("x")
	p.await("ready> x\n")
}

func TestTheShellIsTransparent(t *testing.T) {
	d := newDesk(t)
	testbed.Need(t, "less")
	d.Write("long", strings.Repeat("a line\n", 5)+"the sixth\n"+strings.Repeat("a line\n", 99))
	p := d.hosted("-u", "TMUX", "sh", "-c", `agentls shell; echo "status $?"; read end`)

	p.run("resize-window", "-t", p.id, "-x", "90", "-y", "30")
	p.until("the new size", func() bool { p.enter("stty size"); return strings.Contains(p.screen(), "30 90") })
	p.enter("sh -c 'echo started$((1)); exec sleep 99'")
	p.await("started1")
	p.press("C-c")
	p.awaitPrompt()
	assert.NotContains(t, p.screen(), "✗")

	p.enter("less long")
	p.await("the sixth")
	p.press("F12")
	p.await("Ask for a change", "ask mode")
	p.press("-l", "a draft")
	p.press("F12")
	p.await("the sixth")
	p.press("q")
	p.await("started1")

	p.enter("until test -e go; do sleep .05; done; echo meanwhile$((2)); touch went")
	p.press("F12")
	p.await("❯ a draft")
	d.Write("go", "")
	p.until("the output", func() bool { _, err := os.Stat(d.Path("went")); return err == nil })
	assert.NotContains(t, p.screen(), "meanwhile2")
	p.press("F12")
	p.await("started1", "meanwhile2")

	require.NoError(t, syscall.Kill(d.DaemonPID(), syscall.SIGKILL))
	p.enter("echo alive$((3))")
	p.await("alive3")
	p.until("the terminal to be registered again", func() bool { return d.Run("term", "list").Stdout != "" })
	p.enter("exit 7")
	p.await("status 7")
}

func TestVimEditsThroughTheShell(t *testing.T) {
	d := newDesk(t)
	testbed.Need(t, "vim")
	d.Write("notes", "first line\n")
	p := d.shell()
	p.enter("vim --clean notes; echo left$((1))")
	p.await("first line\n~")
	p.press("-l", "o?é")
	p.await("?é", "INSERT")
	p.press("F12")
	p.await("ask mode")
	p.press("F12")
	p.await("first line\n?é", "INSERT")
	p.press("Escape", "r", "e") // The first two may arrive as Alt+R, which is ours at a prompt.
	p.enter(":wq")
	p.await("left1")
	assert.Equal(t, "first line\n?e\n", d.Read("notes"))
}

func TestBashKeepsALineWithASpaceOutOfTheHistory(t *testing.T) {
	d := newDesk(t)
	d.Write(filepath.Join(d.Env.Home(), ".bashrc"), "PS1='ready> '; HISTCONTROL=ignoreboth")
	p := d.shell()
	p.enter(" echo private")
	p.await("\nprivate")
	p.enter("true")
	p.enter(" # a private comment")
	p.enter("history > past; echo done$((1))")
	p.await("done1")
	assert.NotContains(t, d.Read("past"), "private")
}

func TestBashKeepsItsMarksWhenTheProfileIsReadAgain(t *testing.T) {
	d := newDesk(t)
	p := d.shell()
	for i, hook := range []string{`true`, `"true; $PROMPT_COMMAND"`} {
		p.enter(fmt.Sprintf("PROMPT_COMMAND=%s; echo set$((%d))", hook, i))
		p.await(fmt.Sprint("set", i))
		p.awaitPrompt()
		p.enter(fmt.Sprintf("(exit 1%d)", i))
		p.await(fmt.Sprint("✗ exit 1", i))
	}
}

func TestTwoWindowsKeepToThemselves(t *testing.T) {
	d := newDesk(t)
	d.Model(scripted.List(propose("echo fixed$((1))"), scripted.Say("Done.")))
	first, second := d.shell(), d.shell()
	first.enter("false")
	first.await("✗ exit 1")
	second.enter("echo fine$((1))")
	second.await("fine1")
	require.NoError(t, syscall.Kill(d.DaemonPID(), syscall.SIGKILL)) // The indicator's key outlasts it.
	first.until("both to be registered again", func() bool {
		return strings.Count(d.Run("term", "list", "--json").Stdout, `"sessionId"`) == 2
	})
	first.press("M-r")
	first.await("Insert")
	first.press("Tab", "Enter")
	first.await("fixed1")
	assert.Equal(t, "ready> echo fine$((1))\nfine1\nready>\n", second.screen())
}

func TestInTmuxThePaneIsASplitAndTerminalsOpen(t *testing.T) {
	d := newDesk(t)
	d.Configure("pane.side = 'left'")
	d.Write("sub #{x}/keep", "")
	d.start("sleep", "999") // The tmux server has no key: only the shell's environment does.
	bystander := pane{d, "%0"}
	d.Model(scripted.List(
		scripted.Use("create_workspace", scripted.Args{
			"summary": "Serve", "placement": "new_tab", "command": "echo \"in ${PWD##*/}\";", "working_directory": "sub #{x}",
		}),
		scripted.Say("Opened."),
	))
	p := d.hosted(append(d.Env.Without("TERM"), "agentls", "shell")...)
	p.press("F12")
	split := p.other(bystander)
	assert.Equal(t, "0", split.format("#{pane_left}"))
	split.await("ask mode")
	split.enter("/new")
	split.await("New session")
	p.until("the shell to follow its pane", func() bool { p.enter("false"); return strings.Contains(split.screen(), "✗ false (exit 1)") })

	split.enter("start the server")
	split.await("a new terminal", "Dismiss") // Not "Open", which the call's row says before its card is there.
	split.press("Tab", "Enter")
	tab := p.other(bystander, split)
	tab.await("in sub #{x}")
	assert.Equal(t, "Serve", tab.format("#{window_name}"))
	p.press("F12")
	p.until("the split to close", func() bool { return p.format("#{window_panes}") == "1" })
}

func TestAQuestionMarkDelegates(t *testing.T) {
	d := newDesk(t)
	d.Configure(`delegate.agent = "claude"
delegate.command = ["sh", "-c", 'printf "%s|%s" "$#" "$1" > got; echo delegated; read end', "sh"]`)
	p := d.hosted("agentls", "shell")
	p.enter("echo context$((1))")
	p.await("context1")
	p.awaitPrompt()
	const task = `what's "this" $(touch x) * ;`
	p.press("x", "BSpace")
	p.press("-l", "?"+task+"!")
	p.press("BSpace", "Enter")
	delegate := p.other()
	delegate.await("delegated")
	assert.True(t, strings.HasPrefix(d.Read("got"), "1|"+task+"\n"), d.Read("got"))
	assert.Contains(t, d.Read("got"), "context1")
	assert.NoFileExists(t, d.Path("x"))
	p.awaitPrompt()
	p.until("the delegate to be listed", func() bool {
		return strings.Contains(d.Run("sessions", "list").Stdout, "running") && strings.Count(d.Run("term", "list").Stdout, "\n") == 2
	})
	delegate.press("Enter")
	p.until("its end", func() bool { return strings.Contains(d.Run("sessions", "list").Stdout, "ended") })

	p.enter("agentls delegate --split down from a script")
	p.other().await("delegated")
	assert.True(t, strings.HasPrefix(d.Read("got"), "1|from a script\n"), d.Read("got"))
	assert.Equal(t, "2", p.format("#{window_panes}"))
}

func TestScriptsControlATerminal(t *testing.T) {
	d := newDesk(t)
	d.Configure("confirm.input = 'auto'")
	p := d.shell()
	var listed api.TermListResult
	require.NoError(t, json.Unmarshal([]byte(d.Run("term", "list", "--json").Stdout), &listed))
	id := listed.Terminals[0].ID
	assert.Contains(t, d.Run("term", "read").Stderr, "--terminal")
	events := d.Start(d.Command("term", "events", "-t", id))

	require.Zero(t, d.Run("term", "send", "-t", id, "until test -e go; do sleep .05; done; echo out$((1)); (exit 3)").Code)
	assert.Contains(t, d.Run("term", "send", "-t", id, "true").Stderr, "a program is running")
	wait := d.Start(d.Command("term", "wait", "-t", id, "--json"))
	d.Write("go", "")
	var event state.TerminalEvent
	require.NoError(t, json.Unmarshal([]byte(wait().Stdout), &event))
	assert.Equal(t, "3 out1", fmt.Sprint(*event.ExitCode, " ", event.Output))
	assert.Contains(t, d.Run("term", "read", "-t", id).Stdout, "out1")
	assert.Contains(t, d.Run("term", "open", "-t", id, "--split", "sideways").Stderr, "unknown direction")

	p.awaitPrompt()
	p.enter(`agentls term send 'echo own$((2))'`)
	p.await("own2")
	d.start("sleep", "999") // This keeps tmux there.
	require.Zero(t, d.Run("term", "close", "-t", id).Code)
	pane{d, "%1"}.until("the terminal to go", func() bool { return d.Run("term", "list").Stdout == "" })
	assert.Contains(t, events().Stdout, "commandStarted echo own$((2))\ncommandFinished 0 echo own$((2))\nclosed")
}
