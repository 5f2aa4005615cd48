package scenarios

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

// fakeLlama puts a llama-server on the PATH that is this test binary, in front of a script.
// It adds its pid to the file "pids", and downloads until there is a file "downloaded".
func fakeLlama(t *testing.T, bed *testbed.Bed, script scripted.Script) {
	bed.Write("bin/llama-server", fmt.Sprintf("#!/bin/sh\ncd %q; echo $$ >>pids; exec %q -test.run=TestFakeLlama -- \"$@\"\n", bed.Dir, os.Args[0]))
	require.NoError(t, os.Chmod(bed.Path("bin/llama-server"), 0o700))
	bed.Setenv("PATH", bed.Path("bin")+":"+bed.Env.Get("PATH"))
	bed.Setenv("FAKE_LLAMA", scripted.Serve(t, scripted.Config{Script: script}).Origin)
}

func TestFakeLlama(t *testing.T) {
	origin := os.Getenv("FAKE_LLAMA")
	if origin == "" {
		return // It is a program that other tests start.
	}
	value := func(name string) string { return flag.Arg(slices.Index(flag.Args(), name) + 1) }
	if value("--hf-repo") == "no/such" {
		fmt.Fprintln(os.Stderr, "build 1\n0.00.051.644 \x1b[31mE error: no GGUF files in no/such\x1b[0m\nexiting")
		os.Exit(1)
	}
	if term.IsTerminal(os.Stdout.Fd()) {
		fmt.Print("\r\x1b[2KDownloading m.gguf ━━━╸    43%\r")
	}
	require.Eventually(t, func() bool { _, err := os.Stat("downloaded"); return err == nil }, testbed.Patience, 10*time.Millisecond)
	t.Fatal(http.ListenAndServe(value("--host")+":"+value("--port"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+os.Getenv("LLAMA_API_KEY"):
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/props":
			_, _ = fmt.Fprint(w, `{"default_generation_settings":{"n_ctx":32000}}`)
		default:
			scripted.Proxy(t, origin).ServeHTTP(w, r)
		}
	})))
}

// llamas tells, for each server that was started, whether it still runs.
func llamas(bed *testbed.Bed) (running []bool, newest *os.Process) {
	for line := range strings.FieldsSeq(bed.Read("pids")) {
		pid, _ := strconv.Atoi(line)
		newest, _ = os.FindProcess(pid)
		running = append(running, newest.Signal(syscall.Signal(0)) == nil)
	}
	return running, newest
}

func TestALocalModelsServerComesAndGoes(t *testing.T) {
	bed := testbed.New(t)
	fakeLlama(t, bed, func(scripted.Request) scripted.Reply { return scripted.Say("Hello.") })
	bed.Write("other.GGUF", "")
	editor := bed.Editor()
	session := editor.NewSession(api.NewParams{Model: "local/acme/m:Q4"})
	expect := func(why string, want ...bool) *os.Process {
		running, newest := llamas(bed)
		require.Equal(t, want, running, why)
		return newest
	}

	prompt := session.Send("hello")
	session.Await("progress", func(now state.Snapshot) bool { return strings.Contains(transcript(now), "Downloading m.gguf: 43%") })
	testbed.Call(editor, api.ChatCancel, api.SessionParams{SessionID: session.ID})
	session.AwaitIdle(prompt)
	expect("a cancel ends the download", false)

	bed.Write("downloaded", "")
	final := session.Turn("hello")
	assert.True(t, strings.HasSuffix(transcript(final), "llama-server local/acme/m:Q4:\nassistant: Hello.\n"), transcript(final))
	assert.EqualValues(t, 32000, final.Session.Usage.ContextWindow)
	editor.NewSession(api.NewParams{Model: "local/acme/m:Q4"}).Turn("hello")

	require.NoError(t, expect("sessions share a server", false, true).Kill())
	assert.True(t, strings.HasSuffix(transcript(session.Turn("again")), "assistant: Hello.\n"))
	expect("one that died is replaced", false, false, true)

	editor.NewSession(api.NewParams{Model: "local/other.GGUF"}).Turn("hello")
	expect("an idle model makes room", false, false, false, true)
	require.Zero(t, bed.Run("daemon", "stop").Code)
	expect("it ends with the daemon", false, false, false, false)
}

func TestALocalModelThatCannotStart(t *testing.T) {
	bed := testbed.New(t)
	path := bed.Env.Get("PATH")
	bed.Setenv("PATH", bed.Dir)
	assert.Contains(t, bed.Run("run", "--model", "local/acme/m", "hi").Stderr, "needs llama-server on the PATH")
	bed.Setenv("PATH", path)
	fakeLlama(t, bed, scripted.List())
	for name, want := range map[string]string{
		"no/such":      "could not load no/such (error: no GGUF files in no/such)",
		"missing.gguf": "There is no file " + bed.Path("missing.gguf"),
		"qwen3":        "neither a .gguf file nor a Hugging Face repository",
	} {
		assert.Contains(t, bed.Run("run", "--model", "local/"+name, "hi").Stderr, want)
	}
}

func TestModelsAndAuthCommands(t *testing.T) {
	bed := testbed.New(t)
	local := scripted.Serve(t, scripted.Config{Models: []string{"qwen3:8b"}})
	for _, variable := range []string{"LLAMACPP_BASE_URL", "LMSTUDIO_BASE_URL", "OLLAMA_HOST"} {
		bed.Setenv(variable, local.Origin)
	}
	bed.Setenv("ANTHROPIC_API_KEY", "secret")
	assert.Equal(t, "anthropic/claude-sonnet-5-5  1000k context, $2 in, $10 out (in use)\n", bed.Run("models", "SONNET-5-5").Stdout)
	assert.Equal(t, "ollama/qwen3:8b  served by Ollama\n", bed.Run("models", "ollama", "qwen").Stdout)
	assert.Regexp(t, `^anthropic +key from ANTHROPIC_API_KEY\nopenai +no key\n`, bed.Run("auth", "list").Stdout)
	assert.Contains(t, bed.Pipe("sk-1", "auth", "login", "opnai").Stderr, `no provider "opnai"`)
}

func TestEffortAndModelChangeInASession(t *testing.T) {
	bed := testbed.New(t)
	model := bed.Model(scripted.List(scripted.Reply{Reasoning: "Hm.", Text: "One."}, scripted.Say("Two.")))
	bed.Setenv("ANTHROPIC_BASE_URL", model.Origin)
	bed.Setenv("ANTHROPIC_API_KEY", testbed.Key)
	session := bed.Editor().NewSession(api.NewParams{})
	choose(session, "/effort ", "high")
	session.Turn("one")
	assert.Contains(t, string(lastRequest(model).Body), `"reasoning_effort":"high"`)
	session.Turn("/model anthropic/scripted")
	session.Turn("two")
	assert.Contains(t, string(lastRequest(model).Body), `"budget_tokens":16000`)
	assert.Equal(t, "user: one\nassistant: One.\nuser: two\n", history(lastRequest(model)))
}
