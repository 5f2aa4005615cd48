package tools

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"agentls/internal/safetext"
)

// pageText returns what a model can read of a page.
func pageText(got page) (text string, err error) {
	kind, body := strings.ToLower(cmp.Or(got.contentType, http.DetectContentType(got.body))), got.body
	if !utf8.Valid(body) {
		encoding, _, _ := charset.DetermineEncoding(body, kind)
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", err
		}
	}
	if bytes.IndexByte(body, 0) >= 0 || strings.HasPrefix(kind, "application/pdf") {
		return "", fmt.Errorf("the answer is %s and not text; download it with shell", kind)
	}
	if !strings.Contains(kind, "html") {
		return string(body), nil
	}
	document, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	out := prose{base: got.address}
	out.children(document)
	return out.String(), nil
}

// prose writes HTML as rough Markdown.
type prose struct {
	strings.Builder
	base *url.URL
	// gap is the white space, and lead the mark, that go before the next word.
	gap, lead string
}

func (p *prose) children(parent *html.Node) {
	for node := range parent.ChildNodes() {
		switch node.Type {
		case html.TextNode:
			p.words(node.Data)
		case html.ElementNode:
			p.element(node)
		}
	}
}

func (p *prose) element(node *html.Node) {
	switch name := node.Data; name {
	case "script", "style", "noscript", "template", "svg", "iframe", "select":
	case "pre":
		p.space("\n\n")
		p.write(strings.TrimSuffix(safetext.Fenced("", allText(node)), "\n"))
		p.space("\n\n")
	case "code":
		p.write("`" + allText(node) + "`")
	case "a":
		p.link(node)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		p.block(node, "\n\n", strings.Repeat("#", int(name[1]-'0'))+" ")
	case "li":
		p.block(node, "\n", "- ")
	case "td", "th":
		p.block(node, " ", "| ")
	case "br", "tr", "div", "dt", "dd":
		p.block(node, "\n", "")
	case "title", "p", "ul", "ol", "dl", "table", "blockquote", "hr", "section", "article", "header", "footer", "nav":
		p.block(node, "\n\n", "")
	default:
		p.children(node)
	}
}

func (p *prose) block(node *html.Node, gap, lead string) {
	p.space(gap)
	p.lead = cmp.Or(lead, p.lead)
	p.children(node)
	p.space(gap)
	p.lead = ""
}

func (p *prose) link(node *html.Node) {
	label := strings.Join(strings.Fields(allText(node)), " ")
	for _, attribute := range node.Attr {
		if attribute.Key != "href" || label == "" || strings.HasPrefix(attribute.Val, "#") {
			continue
		}
		if target, err := p.base.Parse(attribute.Val); err == nil && strings.HasPrefix(target.Scheme, "http") {
			p.write(fmt.Sprintf("[%s](%s)", label, target))
			return
		}
	}
	p.children(node)
}

func (p *prose) words(text string) {
	if strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		p.space(" ")
	}
	if words := strings.Fields(text); len(words) > 0 {
		p.write(strings.Join(words, " "))
	}
	if strings.TrimRightFunc(text, unicode.IsSpace) != text {
		p.space(" ")
	}
}

// space asks for a gap. Of several in a row the widest counts.
func (p *prose) space(gap string) {
	if p.gap == "" || strings.Count(gap, "\n") > strings.Count(p.gap, "\n") {
		p.gap = gap
	}
}

func (p *prose) write(text string) {
	if p.Len() > 0 {
		p.WriteString(p.gap)
	}
	p.WriteString(p.lead + text)
	p.gap, p.lead = "", ""
}

func allText(parent *html.Node) string {
	var text strings.Builder
	for node := range parent.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}
