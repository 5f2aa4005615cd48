package tools

import (
	"bytes"
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"golang.org/x/net/html"
	"golang.org/x/text/encoding/htmlindex"
)

// pageText returns what a model can read of a page.
func pageText(got page) (string, error) {
	kind, parameters, _ := mime.ParseMediaType(cmp.Or(got.contentType, http.DetectContentType(got.body)))
	body := got.body
	if encoding, err := htmlindex.Get(parameters["charset"]); err == nil && !utf8.Valid(body) {
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", err
		}
	}
	switch {
	case bytes.IndexByte(body, 0) >= 0 || kind == "application/pdf":
		return "", fmt.Errorf("the answer is %s and not text; download it with shell", kind)
	case !strings.Contains(kind, "html"):
		return string(body), nil
	}
	text, err := markdown(body, got.address.String())
	if err != nil {
		return "", fmt.Errorf("the page cannot be converted (%w); download it with shell", err)
	}
	return string(text), nil
}

func markdown(source []byte, address string) ([]byte, error) {
	document, err := parseHTML(source, address)
	if err != nil {
		return nil, err
	}
	c := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithListEndComment(false),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
	))
	for _, tag := range []string{"img", "svg", "select", "template"} {
		c.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityEarly)
	}
	c.Register.TagType("head", converter.TagTypeBlock, converter.PriorityEarly) // for the title
	// The library's own tables take memory for every cell that a colspan claims.
	c.Register.RendererFor("tr", converter.TagTypeBlock, around("", "|\n"), converter.PriorityEarly)
	c.Register.RendererFor("th", converter.TagTypeBlock, around("| ", " "), converter.PriorityEarly)
	c.Register.RendererFor("td", converter.TagTypeBlock, around("| ", " "), converter.PriorityEarly)
	c.Register.RendererFor("a", converter.TagTypeInline, skipLinkWithinPage, converter.PriorityEarly)
	// The library writes Vec<T> with entities. These two undo that, and nothing else.
	protect := func(_ converter.Context, text string) string { return strings.ReplaceAll(text, "&", "&amp;") }
	restore := func(_ converter.Context, text string) string { return html.UnescapeString(text) }
	c.Register.TextTransformer(protect, converter.PriorityEarly)
	c.Register.TextTransformer(restore, converter.PriorityLate)
	return c.ConvertNode(document, converter.WithDomain(address))
}

func skipLinkWithinPage(ctx converter.Context, w converter.Writer, link *html.Node) converter.RenderStatus {
	if !strings.HasPrefix(dom.GetAttributeOr(link, "href", "#"), "#") {
		return converter.RenderTryNext
	}
	ctx.RenderChildNodes(ctx, w, link)
	return converter.RenderSuccess
}

func around(before, after string) converter.HandleRenderFunc {
	return func(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
		_, _ = w.WriteString(before) // into memory
		ctx.RenderChildNodes(ctx, w, node)
		_, _ = w.WriteString(after)
		return converter.RenderSuccess
	}
}
