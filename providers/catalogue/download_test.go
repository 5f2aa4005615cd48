package catalogue

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
)

const newList = `[
	{"id": "anthropic", "api_endpoint": "https://elsewhere.test", "default_headers": {"X-Key": "$KEY"}, "models": [
		{"id": "claude-sonnet-5-5", "cost_per_1m_in": 7, "cost_per_1m_out": 9, "context_window": 2000000},
		{"id": "claude-opus-5"},
		{"id": "claude-\u001b[2J", "cost_per_1m_in": 1}]},
	{"id": "openai", "models": [{"id": "gpt-9", "cost_per_1m_in": 1, "cost_per_1m_out": 2, "context_window": 5000}]}]`

func update(t *testing.T, env environ.Env, answer http.HandlerFunc) (int, error) {
	routes := http.NewServeMux()
	routes.Handle("GET /v2/providers", answer)
	server := httptest.NewServer(routes)
	defer server.Close()
	return Update(t.Context(), env.With("CATWALK_URL", server.URL))
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func updated(t *testing.T) environ.Env {
	env := environ.Env{"HOME=" + t.TempDir()}
	_, err := update(t, env, text(newList))
	require.NoError(t, err)
	return env
}

func TestADownloadReachesACatalogueInUse(t *testing.T) {
	var c Catalogue
	env := environ.Env{"HOME=" + t.TempDir()}
	describe := func(vendor, id string) string { return c.Find(env, vendor, id).Describe() }
	require.Empty(t, describe("openai", "gpt-9"))

	models, err := update(t, env, text(newList))
	require.NoError(t, err)
	assert.Equal(t, 3, models)
	assert.Equal(t, "5k context, $1 in, $2 out", describe("openai", "gpt-9"))
	assert.Equal(t, "2000k context, $7 in, $9 out", describe("anthropic", "claude-sonnet-5-5"))
	assert.Equal(t, "1000k context, $5 in, $25 out", describe("anthropic", "claude-opus-5"), "what it leaves out stays")
	assert.NotEmpty(t, describe("openai", "gpt-5.5"))
	assert.NotContains(t, offered(&c, env, "openai"), "gpt-5.5")
	assert.Contains(t, offered(&c, env, "gemini"), "gemini-3.6-flash")

	kept, err := os.ReadFile(path(env))
	require.NoError(t, err)
	assert.NotRegexp(t, `elsewhere|KEY|\[2J`, string(kept))
}

func TestABadDownloadLosesNothing(t *testing.T) {
	env := updated(t)
	for want, answer := range map[string]http.HandlerFunc{
		"HTTP 404":              http.NotFound,
		"HTTP 302":              http.RedirectHandler("/login", http.StatusFound).ServeHTTP,
		"not a list":            text("<html>Sign in to the guest network"),
		"is not a list":         text(newList[:200]),
		"no model of anthropic": text("[]"),
		"with a price":          text(strings.ReplaceAll(newList, "cost_per_1m", "price")),
		"above 16 MiB":          text(strings.Repeat(" ", maxDownload) + newList),
		"unexpected EOF": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(newList)+1))
			text(newList)(w, r)
		},
	} {
		_, err := update(t, env, answer)
		require.ErrorContains(t, err, want)
		assert.NotNil(t, new(Catalogue).Find(env, "openai", "gpt-9").Price, want)
	}
}

func TestAnOldOrDamagedDownloadIsIgnored(t *testing.T) {
	for _, content := range []string{
		`{"day": "2026-09-01", "vendors": {"anthropic": [{"id": "claude-sonnet-5-5", "window": 7}]}}`,
		`{"day": "2999-01-01", "vendors": {"anthropic": [{"id": "claude-sonnet-5-5", "window": 7}, 1]}}`,
	} {
		env := updated(t)
		require.NoError(t, os.WriteFile(path(env), []byte(content), 0o600))
		assert.EqualValues(t, 1_000_000, new(Catalogue).Find(env, "anthropic", "claude-sonnet-5-5").Window)
	}
}
