package e2e_test

import (
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/testbed"
)

func TestABadSetUpGivesOneLineAndKeepsThePrompt(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		spoil func(w *world)
		words []string
	}{
		"no model": {
			func(w *world) { w.Env = w.Env.Without("OPENAI_API_KEY", "OPENAI_BASE_URL", "AGENTLS_MODEL") },
			[]string{"OPENAI_API_KEY"},
		},
		"a wrong key":        {func(w *world) { w.Setenv("OPENAI_API_KEY", "sk-wrong") }, []string{"OPENAI_API_KEY"}},
		"an unknown model":   {func(w *world) { w.Setenv("AGENTLS_MODEL", "openai/gtp") }, []string{"gtp", "model"}},
		"an unknown agent":   {func(w *world) { w.Configure("agent = 'cluade'\n") }, []string{"cluade", `"claude"`}},
		"a misspelt setting": {func(w *world) { w.Configure("mdoel = 'x'\n") }, []string{"config.toml", "mdoel", "did you mean"}},
		"a broken file":      {func(w *world) { w.Configure("mode = 'ask'\nmodel = \n") }, []string{"config.toml:2"}},
		"a broken rule":      {func(w *world) { w.Configure("[permissions]\ndeny = ['shell(rm']\n") }, []string{"shell(rm"}},
		"an unreachable server": {
			func(w *world) {
				closed := httptest.NewServer(nil)
				closed.Close()
				w.Setenv("OPENAI_BASE_URL", closed.URL)
			},
			[]string{"127.0.0.1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			test.spoil(w)
			result := w.Run("run", "my long prompt")
			assertFails(t, result, 1, test.words...)
			assert.NotContains(t, result.Stderr, "sk-wrong")
			assert.Equal(t, []string{"my long prompt"}, history(w.session()))
		})
	}
}

func TestMendedSettingsCountFromTheNextTurn(t *testing.T) {
	w := newWorld(t, say("mended"))
	w.Configure("mdoel = 'x'\n")
	s := w.session()
	assert.Contains(t, last(s.Turn("one")).Text, "mdoel")

	w.Configure("\ufeff\r\nmode = 'plan'\r\n")
	end := s.Turn("two")
	assert.Equal(t, "mended", last(end).Text)
	assert.EqualValues(t, "plan", end.Session.Mode)
	assert.Empty(t, end.Session.Warnings)
}

func TestKeysAreNeverWritten(t *testing.T) {
	w := newWorld(t, shell("true"), say("done"))
	w.Run("run", "--mode", "auto", "go")
	w.Run("daemon", "stop")
	assert.NotEmpty(t, w.grep("done"))
	assert.Empty(t, w.grep(testbed.Key))
}
