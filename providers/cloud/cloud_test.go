package cloud

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/providers/model"
)

func TestAddressesAsPeoplePasteThem(t *testing.T) {
	const (
		azure  = "https://r.openai.azure.com"
		ai     = "https://r.services.ai.azure.com"
		mantle = "https://bedrock-mantle.eu-west-1.api.aws"
		vertex = "https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5"
		dated  = "?api-version=2025-04-01-preview"
	)
	for _, c := range []struct{ origin, pasted, maker, want string }{
		{azure, "", "openai", "/openai/v1 responses Api-Key"},
		{azure, "/openai/", "", "/openai/v1 Api-Key"},
		{azure, "/openai/v1/", "openai", "/openai/v1 responses Api-Key"},
		{azure, "/openai/v1/chat/completions?api-version=preview", "openai", "/openai/v1 chat Api-Key"},
		{azure, "/" + dated, "openai", "/openai/deployments/m Api-Key"},
		{azure, "/openai/responses" + dated, "", "/openai responses Api-Key"},
		{azure, "/openai/deployments/d" + dated, "openai", "/openai/deployments/d Api-Key"},
		{ai, "/", "anthropic", "/anthropic messages X-Api-Key"},
		{ai, "/anthropic/v1/messages", "", "/anthropic/v1 messages X-Api-Key"},
		{ai, "/models/chat/completions" + dated, "", "/models chat Api-Key"},
		{ai, "/api/projects/p", "openai", "/api/projects/p/openai/v1 responses Api-Key"},
		{"https://gateway.test/ai", "/openai/deployments/d/chat/completions" + dated, "", "/openai/deployments/d chat Api-Key"},
		{mantle, "/anthropic", "", "/anthropic messages Authorization"},
		{mantle, "/v1", "", "/v1 Authorization"},
		{vertex, "/publishers/anthropic/models/m:streamRawPredict", "anthropic", "messages Authorization"},
		{vertex, "/endpoints/123/chat/completions", "", "/endpoints/123 chat Authorization"},
		{"https://lab.test", "/v1/responses?team=a", "openai", "/v1 responses"},
		{"https://r.openai.azure.com.lab.test", "/v1", "anthropic", "/v1"},
	} {
		address, err := url.Parse(c.origin + c.pasted)
		require.NoError(t, err)
		route := Route{ID: "m", Maker: c.maker}
		require.NoError(t, route.Find(*address))
		endpoint := route.Apply(model.Endpoint{Key: "key", Client: &http.Client{}})
		got := strings.Fields(strings.TrimPrefix(endpoint.BaseURL, c.origin) + " " + route.API + " " + endpoint.KeyHeader)
		assert.Equal(t, strings.Fields(c.want), got, address)
	}
	err := new(Route).Find(url.URL{Scheme: "https", Host: "aiplatform.googleapis.com"})
	require.ErrorContains(t, err, "/projects/PROJECT/locations/LOCATION")
}

type roundTrip func(*http.Request)

func (see roundTrip) RoundTrip(request *http.Request) (*http.Response, error) {
	see(request)
	return &http.Response{Body: http.NoBody}, nil
}

func TestBedrockTakesAnARNAndBetasInTheBody(t *testing.T) {
	route := Route{ID: "arn:aws:bedrock:us-east-1:1:application-inference-profile/a1", Maker: "anthropic"}
	require.NoError(t, route.Find(url.URL{Scheme: "https", Host: "bedrock-runtime.us-east-1.amazonaws.com"}))
	var sent string
	endpoint := route.Apply(model.Endpoint{Client: &http.Client{Transport: roundTrip(func(request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		sent = request.URL.RequestURI() + request.Header.Get("Anthropic-Beta") + " " + string(body)
	})}})
	request, err := http.NewRequest(http.MethodPost, endpoint.BaseURL+"/v1/messages", strings.NewReader(`{"model":"m","stream":true}`))
	require.NoError(t, err)
	request.Header.Set("Anthropic-Beta", "one, two")
	response, err := endpoint.Client.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	path, body, _ := strings.Cut(sent, " ")
	assert.Equal(t, "/model/arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Aapplication-inference-profile%2Fa1/invoke-with-response-stream", path)
	assert.JSONEq(t, `{"anthropic_version": "bedrock-2023-05-31", "anthropic_beta": ["one", "two"]}`, body)
}

func TestBedrocksFrames(t *testing.T) {
	// AWS's own encoder made these.
	chunk, _ := base64.StdEncoding.DecodeString("AAAAcAAAACpHS/ZwCzpldmVudC10eXBlBwAFY2h1bmsNOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJieXRlcyI6ImV5SjBlWEJsSWpvS0ltMWxjM05oWjJWZmMzUnZjQ0o5IiwicCI6ImFiYyJ9y9UrPA==")
	throttled, _ := base64.StdEncoding.DecodeString("AAAAZwAAAEA47DWkDzpleGNlcHRpb24tdHlwZQcAE3Rocm90dGxpbmdFeGNlcHRpb24NOm1lc3NhZ2UtdHlwZQcACWV4Y2VwdGlvbnsibWVzc2FnZSI6IlNsb3cgZG93biJ90AYkbA==")
	read := func(stream []byte) (string, error) {
		text, err := io.ReadAll(&frames{ReadCloser: io.NopCloser(bytes.NewReader(stream))})
		return string(text), err
	}
	events, err := read(slices.Concat(chunk, throttled))
	require.NoError(t, err)
	assert.Equal(t, `data: {"type":"message_stop"}`+"\n\n"+
		`data: {"error":{"message":"Slow down","type":"rate_limit_error"},"type":"error"}`+"\n\n", events)

	for i := range chunk {
		damaged := slices.Clone(chunk)
		damaged[i] ^= 0x80
		_, err := read(damaged)
		require.ErrorIs(t, err, errDamaged, i)
		events, _ := read(chunk[:i])
		assert.Empty(t, events, "a frame that is cut off")
	}
}
