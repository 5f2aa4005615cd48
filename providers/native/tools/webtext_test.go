package tools

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func htmlText(source string) (string, error) {
	address := &url.URL{Scheme: "https", Host: "example.com", Path: "/docs/page"}
	return pageText(page{address: address, contentType: "text/html", body: []byte(source)})
}

func TestHTMLBecomesMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		`<title>Name</title><style>a{}</style><h1>Head</h1>`:                         "Name\n\n# Head",
		`<p>a<script>"<b>hidden"</script><img src="data:,x"><!-- no -->b`:            "ab",
		`<a href="next?a=1" title="<b>">on</a> <a name=x>here</a><a href=/icon></a>`: "[on](https://example.com/docs/next?a=1) here",
		`<p>Vec&lt;T&gt; of snake_case, &amp;lt; <B>and</B> <code>a*b</code>`:        "Vec<T> of snake_case, &lt; **and** `a*b`",
		"<pre><code class=language-go>a &lt; b\n\n\n\tc</code></pre>":                "```go\na < b\n\n\n\tc\n```",
		`<ol><li>a<ul><li>b</ul><li>c</ol>`:                                          "1. a\n   \n   - b\n2. c",
		`<table><tr><th>a<th>b<tr><td colspan=999999999 rowspan=999999999>c`:         "| a | b |\n| c |",
	} {
		got, err := htmlText(source)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestUnclosedFormattingIsNotMultiplied(t *testing.T) {
	var source strings.Builder
	for i := range 400 {
		fmt.Fprintf(&source, "<b id=%d>", i)
	}
	document, err := parseHTML([]byte("<p>"+source.String()+strings.Repeat("<p>x", 1000)), "")
	require.NoError(t, err)
	nodes := 0
	for range document.Descendants() {
		nodes++
	}
	assert.Less(t, nodes, 3000)
}

func TestPagesThatWouldCostTooMuch(t *testing.T) {
	repeat := strings.Repeat
	for name, c := range map[string]struct{ source, cause string }{
		"deep":           {repeat("<div>", 600), "exceeds 512"},
		"many tags":      {repeat("<p>", maxTags+1), "too many tags"},
		"deep quotes":    {repeat("<blockquote>", 400) + repeat("x<br>", 1000), "too complex"},
		"wide numbers":   {repeat("<ol start=1000000000000000000><li>", 3) + "<pre>" + repeat("x\n", 200_000), "too complex"},
		"a long link":    {"<p><a href=" + repeat("x", 200_000) + ">" + repeat("<p>x", 1000), "too complex"},
		"text in shreds": {repeat("x", 1<<20) + repeat("x<!---->", 10_000), "too complex"},
	} {
		_, err := htmlText(c.source)
		require.ErrorContains(t, err, c.cause, name)
	}
}
