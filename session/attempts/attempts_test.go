package attempts

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/stored"
)

var agents = []string{"native", "claude", "codex", "custom:mine"}

func TestParse(t *testing.T) {
	for argument, want := range map[string][]string{
		"claude,codex fix it, please":       {"claude", "codex", "fix it, please"},
		"Claude, CODEX ,\tnative  fix":      {"claude", "codex", "native", "fix"},
		"native,native,Native go":           {"native", "native (2)", "native (3)", "go"},
		"Ollama/Qwen3:8B,custom:mine\r\ngo": {"ollama/Qwen3:8B", "custom:mine", "go"},
		"claude,codex native fonts\nbreak":  {"claude", "codex", "native fonts\nbreak"},
		"codex alone":                       {"codex", "alone"},
	} {
		request, err := Parse(argument, agents)
		require.NoError(t, err, argument)
		var got []string
		for _, entrant := range request.Entrants {
			got = append(got, entrant.Name)
		}
		assert.Equal(t, want, append(got, request.Prompt))
	}
	request, err := Parse("openrouter/a/B,codex go", agents)
	require.NoError(t, err)
	assert.Equal(t, config.Chosen{Agent: "native", Model: "openrouter/a/B"}, request.Entrants[0].Chosen)
	assert.Equal(t, config.Chosen{Agent: "codex"}, request.Entrants[1].Chosen)
}

func TestParseRefuses(t *testing.T) {
	for argument, want := range map[string]string{
		"claude,codex":        "there is no prompt",
		"claud,codex go":      `did you mean "claude"?`,
		"fix the bug":         `"fix" is not an agent`,
		"claude, fix the bug": `"fix" is not an agent`,
		"claude codex go":     "put commas between",
		"claude,,codex go":    "a name is missing",
		"openai/ go":          "is not an agent or a provider/model",
		strings.Repeat("native,", Most) + "native go": "up to 8 attempts",
	} {
		_, err := Parse(argument, agents)
		assert.ErrorContains(t, err, want, argument)
	}
}

func TestThePersonsBudgetComesFirst(t *testing.T) {
	assert.Equal(t, state.Budget{Steps: 200, Seconds: 1800}, Budget(state.Budget{}))
	assert.Equal(t, state.Budget{Steps: 900, Cost: 2, Seconds: 1800}, Budget(state.Budget{Steps: 900, Cost: 2}))
}

// Opening a session makes an open view list again, so a list that did would never come to rest.
func TestAListAtRestOpensNoSession(t *testing.T) {
	var kept stored.InMemory
	recordKey.Change(&kept, func(r *record) { r.SettledAt, r.Failure = 7, "Cancelled" })
	desk := Desk{
		Peek: func(string) (state.Task, stored.Values, error) {
			return state.Task{Session: state.Session{UpdatedAt: 7}}, kept.Stored(), nil
		},
		Acquire: func(string) (Session, func(), error) { return nil, nil, errors.New("opened") },
	}
	set := Set{Members: []Member{{SessionID: "a"}}}
	rows, err := desk.List(t.Context(), set, false)
	require.NoError(t, err)
	assert.Equal(t, state.TaskFailed, rows[0].State)
	_, err = desk.List(t.Context(), set, true)
	assert.EqualError(t, err, "opened")
}

func TestTable(t *testing.T) {
	row := func(name string, cost float64, attempt state.Attempt) state.Task {
		attempt.Name = name
		return state.Task{
			Session: state.Session{ID: "id", Usage: state.Usage{Cost: cost}}, State: state.TaskReady, CanLand: true,
			Changed: state.Lines{Files: 1, Added: 3, Removed: 1}, Attempt: &attempt,
		}
	}
	rows := []state.Task{
		row("claude", 0.416, state.Attempt{Check: state.CheckPassed, Output: "ok", Seconds: 83.4}),
		row("codex", 0, state.Attempt{Check: state.CheckFailed, Output: "one\n2 tests failed", Seconds: 0.1, Denied: 1}),
		row("native", 0.001, state.Attempt{}),
	}
	rows[2].State, rows[2].Doing = state.TaskFailed, "Cancelled"
	assert.Equal(t, `#  attempt  state   check   lines  time   cost     session
1  claude   ready   passed  +3 -1  1m23s  $0.42    id
2  codex    ready   failed  +3 -1  1s     unknown  id
3  native   failed  -       +3 -1  -      <$0.01   id
codex: 2 tests failed
codex: 1 request was denied
native: Cancelled
Go on.`, Table(rows, "make test", "Go on.").Text)

	kind, news := News(rows, "make test")
	assert.Equal(t, state.EventDone, kind)
	assert.Contains(t, news, "1 of 3 attempts changed files and passed")
	kind, _ = News(rows[1:], "make test")
	assert.Equal(t, state.EventFailed, kind)
}
