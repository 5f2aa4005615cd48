package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func limitOf(seconds string) scripted.Reply {
	reply := scripted.Fail(http.StatusTooManyRequests, "Rate limit reached")
	reply.Header = http.Header{"Retry-After": {seconds}}
	return reply
}

// spare sets up the model spare/m, with more settings at the top level.
func (w *world) spare(settings string, replies ...scripted.Reply) *scripted.Server {
	model := scripted.Serve(w.t, scripted.Config{Script: scripted.List(replies...)})
	w.Configure(fmt.Sprintf("%s\nproviders.spare = { base_url = %q, models = [{ id = 'm' }] }", settings, model.URL))
	return model
}

func TestALimitAsksInEveryModeAndASwitchLasts(t *testing.T) {
	w := newWorld(t, writes("a"), limitOf("3600"))
	spare := w.spare("mode = 'auto'\nfallback = ['spare/m']", writes("b"), scripted.Say("done"), scripted.Say("next"))
	s := w.session()
	s.Send("write two")
	question := s.AwaitApproval()
	assert.Contains(t, question.Reason, "The limit resets at ")
	queued := s.Send("queued")
	assert.Empty(t, spare.Requests())

	s.Respond(question, state.Answer{OptionID: "switch:spare/m"})
	assert.Equal(t, "spare/m", s.AwaitIdle(queued).Session.Model)
	prompts := slices.DeleteFunc(heard(spare), func(text string) bool { return strings.HasPrefix(text, "<mode>") })
	assert.Equal(t, "write two", strings.Split(prompts[0], "\n")[0])
	assert.Equal(t, []string{"queued"}, prompts[1:])
	assert.Equal(t, "tool", spare.Requests()[0].Last().Role, "it gets the work so far")

	s.Turn("/rewind " + s.State().Items[0].ID)
	assert.NoFileExists(t, w.Path("a"))
	assert.NoFileExists(t, w.Path("b"))
}

func TestStoppingAtALimitSparesTheQueue(t *testing.T) {
	w := newWorld(t, limitOf("3600"))
	w.spare("")
	s := w.session()
	first := s.Send("go")
	question := s.AwaitApproval()
	s.Send("queued")
	s.Respond(question, state.Answer{OptionID: state.OptionDeny})
	stopped := s.AwaitIdle(first)
	assert.True(t, lastItem(stopped).Retryable)
	assert.Equal(t, "queued", stopped.Draft.Text)
	assert.Len(t, w.model.Requests(), 1)
}

func TestAWaitOutlastsItsWindowAndCanBeCancelled(t *testing.T) {
	w := newWorld(t, limitOf("3600"), scripted.Say("done"))
	w.spare("")
	s := w.session()
	prompt := s.Send("go")
	question := s.AwaitApproval()
	s.Respond(question, state.Answer{OptionID: question.Options[0].ID})
	s.Await("the wait", func(now state.Snapshot) bool { return now.Session.ResumesAt != 0 })
	s.Editor.Close()

	s = w.Editor().Attach(s.ID)
	assert.NotZero(t, s.State().Session.ResumesAt)
	s.Send("/stop")
	assert.Zero(t, s.AwaitIdle(prompt).Session.ResumesAt)
	assert.Equal(t, "done", lastItem(s.Turn("/retry")).Text)
	assert.Equal(t, []string{"go"}, heard(w.model))
}

func TestPickingAModelEndsAWait(t *testing.T) {
	w := newWorld(t, limitOf("3600"))
	spare := w.spare("", scripted.Say("done"))
	s := w.session()
	prompt := s.Send("go")
	question := s.AwaitApproval()
	s.Respond(question, state.Answer{OptionID: question.Options[0].ID})
	s.Await("the wait", func(now state.Snapshot) bool { return now.Session.ResumesAt != 0 })
	s.Send("/model spare/m")
	assert.Equal(t, "spare/m", s.AwaitIdle(prompt).Session.Model)
	assert.Len(t, spare.Requests(), 1)
	assert.Len(t, w.model.Requests(), 1)
}

func TestSubagentsAndCompactionGoOnFromALimit(t *testing.T) {
	task := scripted.NewCall("task", scripted.Args{"title": "Look", "prompt": "look"})
	limit, found := limitOf("3600"), scripted.Say("found")
	w := newWorld(t, scripted.Reply{Calls: []scripted.Call{task, task}}, limit, limit, scripted.Say("A summary"))
	spare := w.spare("", found, found, scripted.Say("done"), limit)
	s := w.session()
	prompt := s.Send("go")
	question := s.AwaitApproval()
	require.Eventually(t, func() bool { return len(w.model.Requests()) == 3 }, testbed.Patience, time.Millisecond)
	s.Respond(question, state.Answer{OptionID: "switch:spare/m"})
	assert.Equal(t, "done", lastItem(s.AwaitIdle(prompt)).Text)
	assert.Len(t, w.model.Requests(), 3, "the parent follows the switch too")
	assert.Equal(t, "found", spare.Requests()[2].Last().Text)

	w.Configure(w.Read(w.Env.ConfigDir()+"/config.toml") + "\nfallback = ['openai/" + scripted.Model + "']")
	prompt = s.Send("/compact")
	s.Respond(s.AwaitApproval(), state.Answer{OptionID: "switch:openai/" + scripted.Model})
	assert.Contains(t, lastItem(s.AwaitIdle(prompt)).Text, "Compacted the conversation")
}

func TestStoppingAtASubagentsLimitEndsTheTurn(t *testing.T) {
	w := newWorld(t, scripted.Use("task", scripted.Args{"title": "Look", "prompt": "look"}), limitOf("3600"))
	w.spare("")
	s := w.session()
	prompt := s.Send("go")
	s.Respond(s.AwaitApproval(), state.Answer{OptionID: state.OptionDeny})
	assert.Contains(t, lastItem(s.AwaitIdle(prompt)).Text, "The limit resets at ")
	assert.Len(t, w.model.Requests(), 2)
}

func TestRunFollowsFallbackForOneTurn(t *testing.T) {
	w := newWorld(t, limitOf("3600"), scripted.Say("back"))
	w.spare("fallback = ['custom:none', 'nobody/m', 'spare/m']", scripted.Say("done"))
	result := w.Run("run", "go")
	require.Equal(t, "done\n", result.Stdout, result.Stderr)
	assert.Regexp(t, `(?s)resets at .*Skipped custom:none: .*Skipped nobody/m: .*Going on with spare/m`, result.Stderr)
	assert.Equal(t, "back\n", w.Run("run", "-c", "more").Stdout)
}

func TestRunNamesEachLimitOnceWhenFallbackRunsOut(t *testing.T) {
	w := newWorld(t, limitOf("3600"))
	w.spare("fallback = ['spare/m']", limitOf("3600"))
	result := w.Run("run", "go")
	assert.Contains(t, result.Stderr, "No entry of fallback is left")
	assert.Equal(t, 2, strings.Count(result.Stderr, "The limit resets at "), result.Stderr)
}

func TestACostLimitRulesOutWhatItCannotCount(t *testing.T) {
	w := newWorld(t, limitOf("3600"), limitOf("3600"))
	w.spare(fmt.Sprintf(`budget.cost = 5
fallback = ['spare/gpt-unlisted', 'custom:mine', 'spare/m']
agents.mine.command = ['go']
providers.openai.models = [{ id = %q, price = { input = 1, output = 1 } }]`, scripted.Model), scripted.Say("done"))
	result := w.Run("run", "go")
	require.Equal(t, "done\n", result.Stdout, result.Stderr)
	assert.Contains(t, result.Stderr, "Skipped spare/gpt-unlisted: The cost limit cannot be kept")
	assert.Contains(t, result.Stderr, "Skipped custom:mine: The cost limit cannot be kept")
	assert.Equal(t, 1, strings.Count(result.Stderr, "Going on with"))

	s := w.session()
	s.Send("go")
	assert.Equal(t, "switch:spare/m", s.AwaitApproval().Options[1].ID)
}

func TestRunWaitsIfFallbackSaysSo(t *testing.T) {
	// A short limit is retried by the request itself, six times.
	w := newWorld(t, append(slices.Repeat([]scripted.Reply{limitOf("0")}, 6), limitOf("2"), scripted.Say("done"))...)
	w.spare("fallback = ['wait']")
	result := w.Run("run", "go")
	assert.Equal(t, "done\n", result.Stdout, result.Stderr)
}

func TestAnUntrustedFolderCannotSetFallback(t *testing.T) {
	w := newWorld(t, limitOf("3600"))
	spare := w.spare("")
	w.Write(".agentls/config.toml", "fallback = ['spare/m']")
	w.Setenv("TZ", "Asia/Tokyo")
	result := w.Run("run", "--mode", "auto", "go")
	assert.Equal(t, 1, result.Code)
	assert.Regexp(t, `The limit resets at \d\d:\d\d JST.*set fallback`, result.Stderr)
	assert.Empty(t, spare.Requests())

	w.Configure("fallback = ['codx']")
	assert.Contains(t, w.Run("run", "go").Stderr, `config.toml:1: fallback: "codx" is not an agent, a provider/model or "wait"; did you mean "codex"?`)
}
