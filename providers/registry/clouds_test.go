package registry

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"agentls/internal/base/environ"
	"agentls/internal/base/settings"
	"agentls/internal/dev/scripted"
	"agentls/providers/model"
	"agentls/session/config"
	"agentls/session/history"
)

// front is a cloud's front door, in place of the network. It takes one address and one
// form of the key, as the cloud's own SDK sends them, and passes the request on to a scripted model.
type front struct {
	model, address string
	// auth is the key's header, up to the key.
	auth string
	// path is that of the API behind it, and sent the model's name in the body.
	path, sent string
	// version is the anthropic_version that the body must have in place of the model.
	version string

	behind *scripted.Server
	key    string
}

func (f *front) RoundTrip(request *http.Request) (*http.Response, error) {
	refuse := func(status int, message string) (*http.Response, error) {
		body := io.NopCloser(strings.NewReader(fmt.Sprintf(`{"message": %q}`, message)))
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: body}, nil
	}
	var keys []string
	for _, name := range []string{"Authorization", "Api-Key", "X-Api-Key", "X-Goog-Api-Key"} {
		if value := request.Header.Get(name); value != "" {
			keys = append(keys, name+": "+value)
		}
	}
	body, _ := io.ReadAll(request.Body)
	has := func(field string) string { return gjson.GetBytes(body, field).String() }
	framed := strings.HasPrefix(f.version, "bedrock")
	switch wrongKey := !slices.Equal(keys, []string{f.auth + f.key}); {
	case request.URL.String() != f.address:
		return refuse(http.StatusBadRequest, "nothing is at "+request.URL.String())
	case wrongKey && strings.Contains(f.address, "bedrock"):
		return refuse(http.StatusForbidden, "Bearer Token has expired")
	case wrongKey:
		return refuse(http.StatusUnauthorized, "Invalid credentials")
	case has("model") != f.sent, has("anthropic_version") != f.version, (has("stream") == "") != framed,
		request.ContentLength != int64(len(body)):
		return refuse(http.StatusBadRequest, "Malformed input request")
	}
	body, _ = sjson.DeleteBytes(body, "anthropic_version")
	body, _ = sjson.SetBytes(body, "model", f.model)
	body, _ = sjson.SetBytes(body, "stream", true)
	passed, _ := http.NewRequestWithContext(request.Context(), request.Method, f.behind.URL+f.path, bytes.NewReader(body))
	passed.Header, passed.Close = request.Header, true
	response, err := http.DefaultTransport.RoundTrip(passed)
	if err == nil && framed && response.StatusCode == http.StatusOK {
		events, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		response.Header.Set("Content-Type", "application/vnd.amazon.eventstream")
		response.Body = io.NopCloser(bytes.NewReader(inFrames(string(events))))
	}
	return response, err
}

func inFrames(events string) (stream []byte) {
	const headers = "\x0b:event-type\x07\x00\x05chunk\x0d:message-type\x07\x00\x05event"
	sealed := func(part []byte) []byte { return binary.BigEndian.AppendUint32(part, crc32.ChecksumIEEE(part)) }
	for line := range strings.Lines(events) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			rest := headers + `{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(data)) + `"}`
			prelude := binary.BigEndian.AppendUint32(nil, uint32(len(rest)+16))
			prelude = binary.BigEndian.AppendUint32(prelude, uint32(len(headers)))
			stream = append(stream, sealed(append(sealed(prelude), rest...))...)
		}
	}
	return stream
}

// manualsClouds returns the settings files of the manual's section on clouds.
func manualsClouds(t *testing.T) (files []string) {
	manual, err := os.ReadFile("../../docs/models.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(manual), "\n## Azure, Bedrock and Vertex")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(section, -1) {
		files = append(files, block[1])
	}
	return files
}

// cloudUser returns the config of someone with this settings file, whose clouds' programs print ~/token.
func cloudUser(t *testing.T, file string) config.Config {
	home := t.TempDir()
	env := environ.Env{
		"HOME=" + home, "PATH=" + home + ":/usr/bin:/bin", "AZURE_OPENAI_API_KEY=key", "AWS_BEARER_TOKEN_BEDROCK=key",
		"ANTHROPIC_API_KEY=another's", "ANTHROPIC_AUTH_TOKEN=another's", "OPENAI_API_KEY=another's",
	}
	for _, program := range []string{"az", "gcloud", "python3"} {
		require.NoError(t, os.WriteFile(filepath.Join(home, program), []byte("#!/bin/sh\ncat token\n"), 0o700))
	}
	require.NoError(t, os.MkdirAll(env.ConfigDir(), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(env.ConfigDir(), "config.toml"), []byte(file), 0o600))
	loaded, err := settings.Load(env, settings.Folder{})
	require.NoError(t, err)
	return config.Config{Env: env, Settings: loaded}
}

func TestTheManualsLinesForClouds(t *testing.T) {
	const (
		azure   = "https://my-resource.openai.azure.com/openai"
		runtime = "https://bedrock-runtime.us-east-1.amazonaws.com"
		mantle  = "https://bedrock-mantle.us-east-1.api.aws"
		vertex  = "https://aiplatform.googleapis.com/v1/projects/my-project/locations/global"
		bearer  = "Authorization: Bearer "
		chat    = "/chat/completions"
		sonnet  = "claude-sonnet-5-5"
	)
	// For each file, the model that it sets, and then the one that the manual's text names.
	fronts := [][]front{
		{{address: azure + "/v1/responses", auth: "Api-Key: ", path: "/responses", sent: "gpt-6.2-sol"}},
		{{address: azure + "/deployments/prod" + chat + "?api-version=2025-01-01-preview", auth: "Api-Key: ", path: chat, sent: "prod"}},
		{{address: "https://my-resource.services.ai.azure.com/anthropic/v1/messages", auth: bearer, path: "/messages", sent: sonnet}},
		{
			{address: runtime + "/model/us.anthropic." + sonnet + "/invoke-with-response-stream", auth: bearer, path: "/messages", version: "bedrock-2023-05-31"},
			{model: "us.openai.gpt-5.6-sol", address: runtime + "/openai/v1" + chat, auth: bearer, path: chat, sent: "us.openai.gpt-5.6-sol"},
		},
		{
			{address: mantle + "/anthropic/v1/messages", auth: bearer, path: "/messages", sent: "anthropic." + sonnet},
			{model: "openai.gpt-6.2-sol", address: mantle + "/openai/v1/responses", auth: bearer, path: "/responses", sent: "openai.gpt-6.2-sol"},
		},
		{
			{address: vertex + "/publishers/anthropic/models/" + sonnet + ":streamRawPredict", auth: bearer, path: "/messages", version: "vertex-2023-10-16"},
			{model: "gemini-3.8-flash", address: vertex + "/endpoints/openapi" + chat, auth: bearer, path: chat, sent: "google/gemini-3.8-flash"},
		},
	}
	files := manualsClouds(t)
	require.Len(t, files, len(fronts))
	for i, file := range files {
		for _, f := range fronts[i] {
			config := cloudUser(t, file)
			name, id, _ := strings.Cut(config.Settings.Model, "/")
			if f.model == "" {
				f.model = id
			}
			config.Settings.Model = name + "/" + f.model
			t.Run(config.Settings.Model, func(t *testing.T) { f.takeTurn(t, config, strings.Contains(file, "api_key_command")) })
		}
	}
}

// takeTurn takes two steps under a cost limit. Between them a command's key expires.
func (f *front) takeTurn(t *testing.T, config config.Config, fromCommand bool) {
	issue := func(token string) {
		f.key = "key"
		if fromCommand {
			f.key = token
			require.NoError(t, os.WriteFile(filepath.Join(config.Env.Home(), "token"), []byte(token+"\n"), 0o600))
		}
	}
	f.behind = scripted.Serve(t, scripted.Config{Script: scripted.List(reading("Hm.", "toolu_a"), reading("", "toolu_b"))})
	r := newRegistry(t, nil)
	r.client = func(environ.Env, time.Duration) *http.Client { return &http.Client{Transport: f} }
	issue("eyJ.first")
	m, err := r.OpenCounted(t.Context(), config)
	require.NoError(t, err)
	request := model.Request{
		System: "be brief", Tools: []model.Tool{{Name: "read", Schema: []byte(`{"type":"object"}`)}},
		Messages: []history.Message{{Role: history.RoleUser, Text: "hi"}},
	}
	for range 2 {
		reply, err := m.Reply(t.Context(), request, func(model.Delta) {})
		require.NoError(t, err)
		assert.Equal(t, "Looking.", reply.Message.Text)
		assert.Positive(t, reply.Usage.Cost)
		assert.Positive(t, reply.Usage.ContextWindow)
		result := history.Message{Role: history.RoleTool, CallID: reply.Message.Calls[0].ID, Text: "result"}
		request.Messages = append(request.Messages, reply.Message, result)
		issue("eyJ.second")
	}
	if f.key = "revoked"; fromCommand {
		_, err = m.Reply(t.Context(), request, func(model.Delta) {})
		require.ErrorContains(t, err, "api_key_command prints a key that may use this model")
	}
}
