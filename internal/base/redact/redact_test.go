package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMask(t *testing.T) {
	known := Secrets([]string{"DB_PASS=hunter two", "PATH=/usr/bin", "TOKENIZERS_PARALLELISM=parallel", "MY_TOKEN=1"})
	for text, want := range map[string]string{
		"got hunter two in /usr/bin, 1 parallel":           "got [redacted] in /usr/bin, 1 parallel",
		"curl -H 'Authorization: Bearer abc.def-12345' x":  "curl -H 'Authorization: Bearer [redacted]' x",
		"postgres://me:s3cret@db/x":                        "postgres://me:[redacted]@db/x",
		"AWS_SECRET_ACCESS_KEY=abc/def run --password pw1": "AWS_SECRET_ACCESS_KEY=[redacted] run --password [redacted]",
		`{"api_key": "0123456789"}`:                        `{"api_key": [redacted]}`,
		"a ghp_" + strings.Repeat("x", 36) + ".":           "a [redacted].",
		"-----BEGIN EC PRIVATE KEY-----\nAAAA\nBBBB":       "[redacted]",
		"unexpected token: identifier":                     "unexpected token: identifier",
	} {
		assert.Equal(t, want, Mask(text, known))
	}
}

func TestExcerptTearsNoWord(t *testing.T) {
	for word := range strings.FieldsSeq(Excerpt(strings.Repeat("a-whole-secret ", 100_000))) {
		require.Contains(t, []string{"a-whole-secret", "[…", "output", "omitted", "…]"}, word)
	}
	assert.Equal(t, "unfinished", Excerpt("unfinished\x1b[1m\x1b[7m%\x1b[27m\x1b[0m     \r \r"))
}
