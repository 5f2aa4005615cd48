//go:build unix

package tui_test

import (
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

func TestTypingShowsBeforeTheServerIsUp(t *testing.T) {
	bed, model := newBed(t, scripted.Say("Done."))
	bed.Editor()
	daemon := bed.DaemonPID()
	require.NoError(t, syscall.Kill(daemon, syscall.SIGSTOP))
	resume := func() { _ = syscall.Kill(daemon, syscall.SIGCONT) }
	defer resume()
	w := open(t, bed.Command(), 80, 30)
	w.press("ear") // Before the client has even set the terminal up.
	w.await("Starting…")
	w.press("ly", enter, "next")
	w.await("↳ sending early", "❯ next")
	resume()
	w.await("Done.")
	w.awaitComposer("next")
	assert.Equal(t, "early", lastSent(model).Text)
}

func TestASessionThatWillNotOpenLosesNoPrompt(t *testing.T) {
	bed, _ := newBed(t)
	w := open(t, bed.Command("-c", "my long prompt"), 120, 30)
	assert.Equal(t, 1, w.exitCode())
	w.await("Not sent:\nmy long prompt", "no session to continue")
}

func TestAServerCommandMayAskForAPassword(t *testing.T) {
	bed, _ := newBed(t)
	bed.Write("login.sh", `printf 'password: ' >/dev/tty; read -r word </dev/tty; [ "$word" = sesame ] && exec agentls serve`)
	w := open(t, bed.Command("--server", "sh login.sh"), 80, 30)
	w.await("password:")
	w.press("sesame", enter)
	w.awaitIdle(" mode")
}

func TestWithoutATerminalItNamesTheAlternative(t *testing.T) {
	bed, _ := newBed(t)
	result := bed.Run("hello")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "agentls run")
}

func TestBrokenSettingsAreReportedInTheChat(t *testing.T) {
	bed, _ := newBed(t)
	bed.Configure("mode = [")
	w := chat(t, bed)
	w.press("still here")
	w.await("config.toml", "❯ still here")
}

func TestTrustIsAskedFor(t *testing.T) {
	bed, _ := newBed(t, shell("sh -c 'echo ran'"), scripted.Say("Done."))
	bed.Write(".agentls/config.toml", "[permissions]\nallow = ['shell(sh *)']\n")
	w := chat(t, bed)
	w.await("Trust this folder's settings?")
	w.press(tab, enter)
	w.await("Trusted.")
	w.press("go", enter)
	w.awaitIdle("│ ran")
}

func TestDeclinedTrustIsAskedForAgainOnlyAfterAChange(t *testing.T) {
	const question, warning = "Trust this folder's settings?", "agentls trust"
	bed, _ := newBed(t, scripted.Say("Done."))
	bed.Write(".agentls/config.toml", "mode = 'edit'\n")
	w := chat(t, bed)
	w.await(question, "• .agentls/config.toml")
	assert.NotContains(t, w.screen(), warning)
	w.press(tab, down, enter)
	w.await(warning)
	w.press("go", enter)
	w.awaitIdle("Done.")

	w = chat(t, bed)
	w.await(warning, "ask mode")
	assert.NotContains(t, w.screen(), question)

	bed.Write(".agentls/config.toml", "mode = 'auto'\n")
	chat(t, bed).await(question)
}

func TestTheFirstRunOffersTheModelsOfSettingsJustTrusted(t *testing.T) {
	bed, _ := newBed(t)
	bed.Env = bed.Env.Without("AGENTLS_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL")
	model := scripted.Serve(t, scripted.Config{})
	bed.Write(".agentls/config.toml", "[providers.mine]\nbase_url = '"+model.URL+"'\n[[providers.mine.models]]\nid = 'm'\n")
	w := chat(t, bed)
	w.await("Trust this folder's settings?")
	w.press(tab, enter)
	w.await("Choose a model or an agent", "mine/m")
}

func TestTheTerminalIsRestoredAfterEveryExit(t *testing.T) {
	for name, leave := range map[string]func(w *window, pid int){
		"ctrl+d":       func(w *window, _ int) { w.press(ctrlD) },
		"ctrl+c twice": func(w *window, _ int) { w.press(ctrlC, ctrlC) },
		"killed, when paging": func(w *window, pid int) {
			w.press(ctrlO)
			w.await("Transcript")
			_ = syscall.Kill(pid, syscall.SIGTERM)
		},
	} {
		t.Run(name, func(t *testing.T) {
			bed, _ := newBed(t)
			w := inShell(t, bed, "-c", `before=$(stty -g); sh -c 'echo $$ > pid; exec agentls'; [ "$before" = "$(stty -g)" ] && echo restored`)
			w.await(" mode")
			pid, err := strconv.Atoi(strings.TrimSpace(bed.Read("pid")))
			require.NoError(t, err)
			leave(w, pid)
			w.await("◆ agentls", "restored")
			assert.NotContains(t, w.screen(), "❯")
			assert.Greater(t, strings.LastIndex(w.bytes(), ansi.ResetModeBracketedPaste), strings.LastIndex(w.bytes(), ansi.SetModeBracketedPaste))
		})
	}
}

func TestSuspendAndResume(t *testing.T) {
	bed, _ := newBed(t)
	w := inShell(t, bed, "-mc", `agentls; echo stopped; read -r line; fg`)
	w.await(" mode")
	w.press("kept", ctrlZ)
	w.await("stopped")
	w.press(enter)
	w.awaitComposer("kept")
	w.press(" going")
	w.awaitComposer("kept going")
	w.press(ctrlQ)
	assert.Zero(t, w.exitCode())
}

func inShell(t *testing.T, bed *testbed.Bed, flags, script string) *window {
	cmd := bed.Command(flags, script)
	cmd.Path, cmd.Args[0] = "/bin/sh", "sh"
	return open(t, cmd, 80, 30)
}

func TestAWiderWindowRedrawsOnlyTheLiveRows(t *testing.T) {
	bed, _ := newBed(t, scripted.Say("The answer."))
	w := chat(t, bed, "go")
	w.awaitIdle("The answer.")
	long := strings.Repeat("word ", 20) + "end"
	w.press(long)
	w.await("end")
	w.resize(120, 30)
	w.awaitComposer(long)
	assert.Equal(t, 1, strings.Count(w.text(), "The answer."))
	assert.Equal(t, 1, strings.Count(w.text(), " mode"))
}

func TestClearingKeepsTheScrollback(t *testing.T) {
	bed, _ := newBed(t, scripted.Say("The answer."))
	w := chat(t, bed, "go")
	w.awaitIdle("The answer.")
	w.press("kept\x0c")
	w.awaitGone("The answer.")
	w.awaitComposer("kept")
	assert.Contains(t, w.text(), "The answer.")
}

func TestColoursFollowTheTerminalOrTheSettings(t *testing.T) {
	const darkBand, lightBand = "48;5;236", "48;5;255"
	for name, c := range map[string]struct{ variable, value, want, never string }{
		"the terminal's answer": {"UNUSED", "", darkBand, lightBand},
		"a setting":             {"AGENTLS_UI_THEME", "light", lightBand, darkBand},
		"NO_COLOR":              {"NO_COLOR", "1", "\x1b[2m", "8;5;"},
	} {
		t.Run(name, func(t *testing.T) {
			bed, _ := newBed(t, scripted.Say("Done."))
			bed.Setenv(c.variable, c.value)
			w := chat(t, bed)
			w.press("go", enter)
			w.awaitIdle("Done.")
			assert.Contains(t, w.bytes(), c.want)
			assert.NotContains(t, w.bytes(), c.never)
		})
	}
}

func TestFirstRunOffersWhatIsThere(t *testing.T) {
	bed, _ := newBed(t)
	bed.Env = bed.Env.Without("AGENTLS_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL")
	local := scripted.Serve(t, scripted.Config{Script: scripted.List(scripted.Say("Hello."))})
	bed.Setenv("LLAMACPP_BASE_URL", local.URL)
	w := chat(t, bed)
	w.await("OPENAI_API_KEY", "served by", "enter an API key")
	w.press(tab, enter)
	w.awaitGone("served by")
	w.press("hi", enter)
	w.awaitIdle("Hello.")
	assert.Contains(t, bed.Read(bed.Env.ConfigDir()+"/config.toml"), scripted.Model)
}

func TestAKeyIsMaskedAndNeverADraft(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux can a test be kept from the real keyring")
	}
	bed, _ := newBed(t)
	model := scripted.Serve(t, scripted.Config{Script: scripted.List(scripted.Say("Let in.")), Key: "sk-secret"})
	bed.Env = bed.Env.Without("AGENTLS_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL")
	bed.Setenv("ANTHROPIC_BASE_URL", model.Origin)
	w := chat(t, bed, "sent too early")
	w.await("enter an API key", "sent too early")
	w.press(tab, enter, paste("sk-secret\n"))
	w.await("› •••••••••\n")
	w.press(enter)
	w.await("no system keyring", "Keep It in the File")
	assert.NoDirExists(t, bed.Env.DataDir()+"/keys")
	w.press(enter)
	w.awaitIdle("Let in.")
	assert.Contains(t, w.text(), "Saved the key in")
	assert.NotContains(t, w.bytes(), "secret")
}

func TestSlashExitQuitsAndLeavesNoDraft(t *testing.T) {
	bed, _ := newBed(t)
	w := chat(t, bed)
	w.press("/exit")
	w.awaitComposer("/exit")
	w.press(enter)
	assert.Zero(t, w.exitCode())
	assert.Contains(t, bed.Run("run", "-c", "hello").Stderr, "no session to continue")
}

func TestQuittingNamesAWayBackThatWorksFromHere(t *testing.T) {
	bed, _ := newBed(t)
	bed.Write("sub/file", "")
	for flag, want := range map[string]string{"--mode=ask": "with: agentls -c", "--cwd=sub": "with: agentls --session "} {
		w := chat(t, bed, flag)
		w.press("half a thought", ctrlQ)
		w.await(want)
	}
}

func TestADeletedSessionGivesWayToANewOneWithTheDraft(t *testing.T) {
	bed, _ := newBed(t, scripted.Say("First."), scripted.Say("Second."))
	w := chat(t, bed, "go")
	w.awaitIdle("First.")
	w.press("half typed")
	id := strings.Fields(strings.Split(bed.Run("sessions", "list").Stdout, "\n")[1])[0]
	require.Zero(t, bed.Run("sessions", "delete", id).Code)
	w.await("This session was deleted", "── New session", "❯ half typed")
	w.press(enter)
	w.awaitIdle("Second.")
}
