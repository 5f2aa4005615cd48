package model

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/quota"
)

func TestLimitsSayWhenTheyReset(t *testing.T) {
	const unknown = -1
	for name, c := range map[string]struct {
		status        int
		headers, body string
		want          time.Duration
	}{
		"Retry-After": {429, "retry-after=7", "", 7 * time.Second},
		"Anthropic": {429, "anthropic-ratelimit-tokens-remaining=0 anthropic-ratelimit-tokens-reset=2000-01-01T00:00:40Z " +
			"anthropic-ratelimit-requests-remaining=9 anthropic-ratelimit-requests-reset=2000-01-01T00:00:55Z", "", 40 * time.Second},
		"a spending cap": {400, "", "You have reached your specified API usage limits. " +
			"You will regain access on 2000-01-03 at 00:00 UTC.", 48*time.Hour + time.Minute}, // the end of that minute
		"OpenAI": {429, "x-ratelimit-remaining-tokens=0 x-ratelimit-reset-tokens=6m0s " +
			"x-ratelimit-remaining-requests=0 x-ratelimit-reset-requests=20ms", "", 6 * time.Minute},
		"Groq":           {429, "", "Please try again in 1h2m3.5s. Need more tokens?", time.Hour + 123500*time.Millisecond},
		"Azure":          {429, "", "Please retry after 20 seconds.", 20 * time.Second},
		"a plan":         {429, "", `{"error":{"type":"usage_limit_reached","resets_in_seconds":3600}}`, time.Hour},
		"Gemini":         {429, "", `[{"error":{"details":[{"links":[]},{"retryDelay":"37s"}]}}]`, 37 * time.Second},
		"Gemini for now": {429, "", `{"error":{"details":[{"quotaId":"RequestsPerDay"},{"retryDelay":"37s"}]}}`, unknown},
		"OpenRouter": {429, "", `{"error":{"metadata":{"headers":` +
			`{"X-RateLimit-Remaining":"0","X-RateLimit-Reset":"946771200000"}}}}`, 24 * time.Hour},
		"no credit": {402, "", "", unknown},
	} {
		synctest.Test(t, func(t *testing.T) { // whose clock starts in the year 2000
			header := http.Header{}
			for pair := range strings.FieldsSeq(c.headers) {
				name, value, _ := strings.Cut(pair, "=")
				header.Set(name, value)
			}
			limit, ok := errors.AsType[*quota.Error](Target{}.refused(c.status, header, c.body))
			require.True(t, ok, name)
			if c.want == unknown {
				assert.Zero(t, limit.Resets, name)
			} else {
				assert.Equal(t, c.want, time.Until(limit.Resets), name)
			}
		})
	}
	_, ok := errors.AsType[*quota.Error](Target{}.refused(529, nil, "Overloaded"))
	assert.False(t, ok, "a busy server is no limit")
}
