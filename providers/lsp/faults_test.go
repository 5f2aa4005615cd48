package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/session/language"
)

func oneFile(t *testing.T, fault string) *rig {
	return fakeRig(newRig(t, map[string]string{"a.txt": "fine\n"}), fault)
}

// hurried checks a.txt with a deadline that a faulty server lets pass.
func (r *rig) hurried() language.Report {
	ctx, cancel := context.WithTimeout(r.t.Context(), 100*time.Millisecond)
	defer cancel()
	return r.report(ctx, "a.txt")
}

func (r *rig) server() (s *server) {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	require.Len(r.t, r.pool.slots, 1)
	for _, at := range r.pool.slots {
		s = at.server
	}
	return s
}

type probe struct {
	Open                    int
	Text, Env, Files        string
	Edits, Connects, Writes bool
}

func (r *rig) probe(name string) (p probe) {
	answer, err := r.source().Ask(r.t.Context(), language.Question{Method: language.Hover, Path: r.path(name)})
	require.NoError(r.t, err)
	require.NoError(r.t, json.Unmarshal(answer.Result, &p))
	return p
}

func TestAServerIsConfined(t *testing.T) {
	testbed.NeedSandbox(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	r := fakeRig(newRig(t, map[string]string{
		"a.txt": "public", ".env": "TOKEN=hidden-1", "../.ssh/id_rsa": "hidden-2", "private/plan.txt": "hidden-3",
	}), "")
	r.cfg.Env = append(r.cfg.Env, "PORT_OF_TEST="+listener.Addr().String())
	r.cfg.Env = append(r.cfg.Env, "OPENAI_API_KEY=hidden-4", "DB_PASSWORD=hidden-5")
	r.cfg.Settings.Permissions.Deny = []string{"read(private/**)"}
	r.typeIn("private/plan.txt", "hidden-6")

	free := r.probe("a.txt")
	assert.True(t, free.Connects && free.Writes && strings.Contains(free.Files, "hidden"), "the probe works")
	assert.NotContains(t, free.Env, "hidden")
	assert.Equal(t, 1, free.Open, "it is sent no denied file")

	r.cfg.Settings.Sandbox.Enabled, r.trusted = true, false
	confined := r.probe("a.txt")
	assert.False(t, confined.Connects)
	assert.False(t, confined.Writes)
	assert.False(t, confined.Edits)
	assert.NotContains(t, confined.Env+confined.Files, "hidden")
	assert.Contains(t, confined.Files, "public")

	answer, err := r.source().Ask(t.Context(), r.question(language.Rename, "a.txt", "public"))
	require.NoError(t, err)
	assert.Contains(t, answer.Partial, "cannot see the files that a rule keeps")
}

func TestADeniedFileThatComesLaterIsHiddenToo(t *testing.T) {
	testbed.NeedSandbox(t)
	r := oneFile(t, "")
	r.cfg.Settings.Sandbox.Enabled, r.trusted = true, false
	r.cfg.Settings.Permissions.Deny = []string{"read(private/**)"}
	r.probe("a.txt")
	r.write("private/plan.txt", "hidden")
	assert.NotContains(t, r.probe("a.txt").Files, "hidden")

	second := r.server()
	r.write("private/plan.txt", "hidden again")
	r.write("b.txt", "public")
	assert.NotContains(t, r.probe("a.txt").Files, "hidden")
	assert.Same(t, second, r.server(), "its sandbox hides that folder already")
}

func TestWithoutASandboxAServerNeedsTrust(t *testing.T) {
	r := oneFile(t, "")
	r.trusted = false
	_, err := r.source().Ask(t.Context(), r.question(language.Hover, "a.txt", "fine"))
	assert.ErrorIs(t, err, language.ErrNoServer)
	assert.ErrorContains(t, err, "sandbox.enabled is false")
	assert.Contains(t, r.hurried().Unchecked[r.path("a.txt")], "agentls trust")
	assert.Equal(t, []string{r.path("a.txt")}, r.report(t.Context(), "a.txt", "b.md").Served, "so that an edit says why")
	assert.Empty(t, r.pool.slots)
	assert.True(t, r.source().Installed(), "so that the model is told why")
}

func TestAServerThatDoesNotStartIsNotTriedAgain(t *testing.T) {
	r := oneFile(t, "broken")
	report := r.report(t.Context(), "a.txt")
	assert.Equal(t, "fake does not start (error: no such component)", report.Unchecked[r.path("a.txt")])
	assert.Empty(t, report.Partial)
	first := r.server()
	_, err := r.source().Ask(t.Context(), r.question(language.Hover, "a.txt", "fine"))
	assert.ErrorIs(t, err, language.ErrNoServer)
	assert.Same(t, first, r.server())
}

func TestACrashedServerIsRestartedAFewTimes(t *testing.T) {
	r := oneFile(t, "")
	for range r.pool.limits.starts {
		r.write("a.txt", "bad")
		assert.Equal(t, []string{"a.txt:1"}, r.errors("a.txt"))
		r.write("a.txt", "crash")
		report := r.report(t.Context(), "a.txt")
		assert.Equal(t, "fake has ended (panic: out of luck)", report.Partial)
		assert.Empty(t, report.Checked)
	}
	assert.Contains(t, r.hurried().Unchecked[r.path("a.txt")], "after 3 starts, fake has ended")
}

func TestASlowServerHoldsNobodyUp(t *testing.T) {
	r := oneFile(t, "mute")
	assert.Equal(t, "fake is still starting", r.hurried().Partial)

	r = oneFile(t, "")
	assert.Empty(t, r.errors("a.txt"))
	for i := range 4 { // The pipe and the queue fill up.
		r.write("a.txt", "stall"+strings.Repeat("x", 1<<20+i))
		report := r.hurried()
		assert.Contains(t, report.Partial, "fake has not answered in time")
		assert.Empty(t, report.Checked)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	answer, err := r.source().Ask(ctx, r.question(language.Hover, "a.txt", "stall"))
	require.NoError(t, err)
	assert.Equal(t, "null", string(answer.Result))
	assert.NotEmpty(t, answer.Partial)

	r.pool.limits.silence = 0
	r.hurried()
	<-r.server().gone
	r.write("a.txt", "bad")
	assert.Equal(t, []string{"a.txt:1"}, r.errors("a.txt"), "it was replaced")
}

func TestAQuestionThatIsGivenUpIsCancelled(t *testing.T) {
	r := oneFile(t, "")
	require.Empty(t, r.errors("a.txt"))
	assert.Eventually(t, func() bool { // Under load, the time may end before the question is sent.
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		_, _ = r.source().Ask(ctx, r.question(language.Definition, "a.txt", ""))
		answer, _ := r.source().Ask(t.Context(), r.question(language.References, "a.txt", ""))
		return string(answer.Result) == "true"
	}, 10*time.Second, time.Millisecond)
}

func TestOnlyFreshDiagnosticsCount(t *testing.T) {
	r := oneFile(t, "behind")
	for _, text := range []string{"fine", "bad", "bad\n"} {
		r.write("a.txt", text)
		assert.Len(t, r.errors("a.txt"), strings.Count(text, "bad"))
	}

	r = oneFile(t, "thrifty")
	assert.Empty(t, r.errors("a.txt"))
	r.write("a.txt", "still fine")
	report := r.report(t.Context(), "a.txt")
	assert.Contains(t, report.Partial, "has said nothing since the change", "it does not take the whole deadline")
	assert.Empty(t, report.Checked)
}

func TestARenameIsWorkedOutAgainIfAFileChangesMeanwhile(t *testing.T) {
	r := oneFile(t, "")
	answer, err := r.source().Ask(t.Context(), r.question(language.Rename, "a.txt", "fine"))
	require.NoError(t, err)
	assert.Equal(t, `"newer"`, string(answer.Result))
}

func TestOpenDocumentsAreBounded(t *testing.T) {
	r := oneFile(t, "")
	r.typeIn("unsaved.txt", "typed")
	for i := range maxOpen + 10 {
		name := fmt.Sprint(i, ".txt")
		r.write(name, "\uFEFFtext")
		require.Equal(t, "text", r.probe(name).Text)
	}
	last := r.probe("a.txt")
	assert.Equal(t, maxOpen+2, last.Open)
}

func TestServersAreSharedBoundedAndEndWhenIdle(t *testing.T) {
	r := fakeRig(newRig(t, map[string]string{"1/a.txt": "", "2/a.txt": "", "3/a.txt": ""}), "")
	r.pool.limits.servers = 2
	base := r.cfg.Cwd
	in := func(folder string) {
		r.cfg.Cwd = base + folder
		r.cfg.Env = r.cfg.Env.With("TERM", folder)
		assert.Empty(t, r.errors("a.txt"))
	}
	in("/1")
	first := r.server()
	r.cfg.Env = r.cfg.Env.With("TERM", "another client's")
	assert.Empty(t, r.errors("a.txt"))
	assert.Same(t, first, r.server())
	in("/2")
	in("/3")
	<-first.gone
	assert.Len(t, r.pool.launches(), 2)

	r = oneFile(t, "")
	assert.Empty(t, r.errors("a.txt"))
	idle := r.server()
	r.pool.limits.idle = 0
	assert.Empty(t, r.errors("a.txt"))
	<-idle.gone
}
