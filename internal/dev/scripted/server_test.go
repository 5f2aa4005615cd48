package scripted

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	user   = `{"role":"user","content":"hi"}`
	call   = `{"role":"assistant","content":null,"tool_calls":[{"id":"x","function":{"name":"read","arguments":"{}"}}]}`
	result = `{"role":"tool","tool_call_id":"x","content":[{"type":"text","text":"data"}]}`
)

func post(t *testing.T, s *Server, key, model string, messages ...string) (int, string) {
	t.Helper()
	body := `{"model":"` + model + `","stream":true,"messages":[` + strings.Join(messages, ",") + `]}`
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/chat/completions", strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestRefusesWhatARealAPIRefuses(t *testing.T) {
	s := Serve(t, Config{Key: "k", Models: []string{"m"}, Script: func(Request) Reply { return Say("ok") }})
	for name, c := range map[string]struct {
		key, model string
		messages   []string
		want       int
	}{
		"valid":          {"k", "m", []string{user, call, result}, 200},
		"wrong key":      {"other", "m", []string{user}, 401},
		"unknown model":  {"k", "n", []string{user}, 404},
		"no messages":    {"k", "m", nil, 400},
		"no result":      {"k", "m", []string{user, call, user}, 400},
		"two results":    {"k", "m", []string{user, call, result, result}, 400},
		"a stray result": {"k", "m", []string{user, result}, 400},
	} {
		status, _ := post(t, s, c.key, c.model, c.messages...)
		assert.Equal(t, c.want, status, name)
	}
}

func TestPlaysAListAndRecords(t *testing.T) {
	s := Serve(t, Config{Script: List(Reply{Text: "añob", Chunk: 2})})
	_, body := post(t, s, "", "m", user, call, result)
	assert.Contains(t, body, `"content":"añ"`)
	assert.Contains(t, body, `"content":"ob"`)
	assert.True(t, strings.HasSuffix(body, "data: [DONE]\n\n"))

	request := s.Requests()[0]
	assert.Equal(t, Message{Role: "tool", CallID: "x", Text: "data"}, request.Last())
	prompt, step := request.Prompt()
	assert.Equal(t, "hi", prompt)
	assert.Equal(t, 1, step)

	status, _ := post(t, s, "", "m", user)
	assert.Equal(t, http.StatusBadRequest, status)
}
