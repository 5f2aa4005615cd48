package web

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFilesAreCompressedAndNeverStale(t *testing.T) {
	r := newRig(t)
	r.link()
	packed := r.request("GET", "/", "", "Accept-Encoding", "gzip, br")
	assert.Equal(t, "gzip", packed.header.Get("Content-Encoding"))
	unpacked, err := gzip.NewReader(strings.NewReader(packed.body))
	require.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	assert.Equal(t, r.files["index.html"].Data, text)
	assert.Equal(t, string(text), r.request("GET", "/?session=1", "").body)

	script := r.request("GET", "/page.js", "")
	assert.Equal(t, "text/javascript; charset=utf-8", script.header.Get("Content-Type"))
	assert.Equal(t, "no-cache", script.header.Get("Cache-Control"))
	again := func() reply { return r.request("GET", "/page.js", "", "If-None-Match", script.header.Get("ETag")) }
	assert.Equal(t, http.StatusNotModified, again().status)
	r.files["page.js"].Data = []byte("upgraded()")
	r.restart()
	r.link()
	assert.Equal(t, "upgraded()", again().body)
}

func TestEveryAnswerAllowsNothingFromElsewhereAndSetsNoCookie(t *testing.T) {
	r := newRig(t)
	paired := r.tryPair(r.link())
	assert.Equal(t, "no-store", paired.header.Get("Cache-Control"))
	answers := map[int]reply{
		200: paired, 404: r.request("GET", "/gone", ""), 405: r.request("PUT", "/", ""),
		400: r.request("POST", "/pair", "{"), 426: r.request("GET", "/socket", ""),
		304: r.request("GET", "/", "", "If-None-Match", "*"),
	}
	r.host = "evil.example"
	answers[403] = r.request("GET", "/", "")
	for status, got := range answers {
		assert.Equal(t, status, got.status)
		assert.Empty(t, got.header.Values("Set-Cookie"))
		assert.Empty(t, got.header.Values("Access-Control-Allow-Origin"))
		assert.Equal(t, "nosniff", got.header.Get("X-Content-Type-Options"))
		assert.Equal(t, "no-referrer", got.header.Get("Referrer-Policy"))
		directives := strings.Split(got.header.Get("Content-Security-Policy"), "; ")
		assert.Subset(t, directives, []string{
			"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'", "base-uri 'none'", "form-action 'none'",
			"require-trusted-types-for 'script'",
		})
		for _, directive := range directives {
			if name, sources, _ := strings.Cut(directive, " "); strings.HasSuffix(name, "-src") {
				assert.Subset(t, []string{"'none'", "'self'", "data:"}, strings.Fields(sources), name)
			}
		}
	}
}

func TestHostAndOriginAreChecked(t *testing.T) {
	r := newRig(t)
	r.link()
	own := r.host
	r.configure("url = 'https://Box.tail.example:443/'")
	for _, c := range []struct {
		what, host, origin string
		files, entry       bool
	}{
		{"on the machine", own, "http://" + own, true, true},
		{"ssh -L with another port", "127.0.0.1:9000", "http://127.0.0.1:9000", true, true},
		{"the same over IPv6", "[::1]:9000", "http://[::1]:9000", true, true},
		{"tailscale serve, which keeps Host", "box.tail.example", "https://box.tail.example", true, true},
		{"a proxy that rewrites Host", "localhost:7427", "https://box.tail.example", true, true},
		{"a rebinding name", "evil.example:7427", "http://evil.example:7427", false, false},
		{"one that starts like an address", "127.0.0.1.evil.example", "http://127.0.0.1.evil.example", false, false},
		{"one that forges the origin", "evil.example", "https://box.tail.example", false, false},
		{"an address that is not loopback", "0.0.0.0:7427", "http://0.0.0.0:7427", false, false},
		{"a dev server on another port", own, "http://127.0.0.1:3000", true, false},
		{"one on the public name", "box.tail.example", "https://box.tail.example:8443", true, false},
		{"the public name in the clear", "box.tail.example", "http://box.tail.example", true, false},
		{"localhost, which may be another's", "localhost:7427", "http://localhost:7427", true, false},
		{"another site", own, "https://evil.example", true, false},
		{"a sandboxed frame", own, "null", true, false},
		{"no origin", own, "", true, false},
	} {
		secret := r.link()
		r.host, r.origin = c.host, c.origin
		assert.Equal(t, c.files, r.request("GET", "/", "").status == http.StatusOK, c.what)
		if c.entry {
			r.connect(r.pairBy(secret))
			continue
		}
		assert.Equal(t, http.StatusForbidden, r.tryPair(secret).status, c.what)
		_, err := r.dialSocket(websocket.DialOptions{})
		assert.ErrorContains(t, err, "403", c.what)
	}
}

func TestLocalhostLeadsToTheAddress(t *testing.T) {
	r := newRig(t)
	r.configure("listen = 'localhost:0'")
	r.link()
	assert.Regexp(t, `^http://127\.0\.0\.1:\d+$`, r.origin)
	r.host = "LOCALHOST:9000"
	assert.Equal(t, "http://127.0.0.1:9000/", r.request("GET", "/", "").header.Get("Location"))
}

func TestBodiesAndHeadersAreBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	secret := r.link()
	padded := strings.Repeat(" ", maxOpening) + `{"link": "` + secret + `"}`
	assert.Equal(t, http.StatusBadRequest, r.request("POST", "/pair", padded).status)
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, r.tryPair(secret, "Cookie", strings.Repeat("a", 70<<10)).status)
	r.pairBy(secret, "Cookie", strings.Repeat("a", 30<<10))
}
