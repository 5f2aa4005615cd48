package openai

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/providers/model"
	"agentls/session/history"
)

// BenchmarkRequest sends 15 tools and a history of 800 tool steps, 1.8 MB, to a server that
// does not parse it: as a turn's first step, which encodes it all, and as a later one.
func BenchmarkRequest(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, delta(`"content":"ok"`)+done)
	}))
	defer server.Close()
	request, output := hello(), strings.Repeat("a line of source code, of about the usual length\n", 42)
	for step := range int64(800) {
		request.Messages = append(request.Messages,
			history.Message{ID: 2*step + 2, Role: history.RoleAssistant, Calls: []history.Call{{ID: "x", Name: "read", Arguments: `{"path":"a"}`}}},
			history.Message{ID: 2*step + 3, Role: history.RoleTool, CallID: "x", Text: output})
	}
	for i := range 15 {
		parameter := `{"type":"string","description":"` + strings.Repeat("word ", 20) + `"}`
		schema := `{"type":"object","required":["a"],"properties":{"a":` + parameter + `,"b":` + parameter + `}}`
		request.Tools = append(request.Tools, model.Tool{Name: fmt.Sprint("tool", i), Description: output[:300], Schema: []byte(schema)})
	}
	chat := NewChat(target(b, server.URL, nil, time.Minute))
	for name, next := range map[string]func() *Chat{
		"first": func() *Chat { return NewChat(chat.target) },
		"later": func() *Chat { return chat },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := next().Reply(b.Context(), request, ignore)
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkChunks reads a reply of 1,000 chunks, each as long as OpenAI's.
func BenchmarkChunks(b *testing.B) {
	chunk := `data: {"id":"chatcmpl-0123456789","object":"chat.completion.chunk","created":1700000000,"model":"m",` +
		`"choices":[{"index":0,"delta":{"content":" word"},"finish_reason":null}]}` + "\n\n"
	chat := NewChat(streaming(strings.Repeat(chunk, 1000) + done))
	b.ReportAllocs()
	for b.Loop() {
		_, err := chat.Reply(b.Context(), hello(), ignore)
		require.NoError(b, err)
	}
}
