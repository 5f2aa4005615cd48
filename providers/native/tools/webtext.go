package tools

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	lexer "github.com/tdewolff/parse/v2/html" // That of x/net builds a large table as each process starts.
	"golang.org/x/text/encoding/htmlindex"

	"agentls/internal/base/safetext"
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
	out := prose{base: got.address}
	out.read(lexer.NewLexer(parse.NewInputBytes(body)))
	return out.String(), nil
}

// prose writes HTML as rough Markdown.
type prose struct {
	strings.Builder
	base *url.URL
	// gap is the white space, and lead the mark, that go before the next word.
	gap, lead string
	// held is the element whose text is set aside until it ends: a link, code, or one that is not shown.
	held, target string
	aside        strings.Builder
}

func (p *prose) read(tokens *lexer.Lexer) {
	for tag := ""; ; {
		switch token, _ := tokens.Next(); token {
		case lexer.ErrorToken:
			p.release()
			return
		case lexer.StartTagToken:
			tag = strings.ToLower(string(tokens.Text()))
			p.open(tag)
		case lexer.EndTagToken:
			p.close(strings.ToLower(string(tokens.Text())))
		case lexer.AttributeToken:
			if tag == "a" && strings.EqualFold(string(tokens.AttrKey()), "href") {
				p.target = html.UnescapeString(strings.Trim(string(tokens.AttrVal()), `"'`))
			}
		case lexer.TextToken:
			if text := html.UnescapeString(string(tokens.Text())); p.held != "" {
				p.aside.WriteString(text)
			} else {
				p.words(text)
			}
		default:
		}
	}
}

func (p *prose) open(tag string) {
	if p.held == "a" && (tag == "a" || tag == "script" || tag == "style") {
		p.release()
	}
	if p.held != "" {
		return
	}
	p.space(gapAround(tag))
	switch tag {
	case "a", "code", "pre", "script", "style", "noscript", "template", "iframe", "select":
		p.held, p.target = tag, ""
	case "h1", "h2", "h3", "h4", "h5", "h6":
		p.lead = strings.Repeat("#", int(tag[1]-'0')) + " "
	case "li":
		p.lead = "- "
	case "td", "th":
		p.lead = "| "
	}
}

func (p *prose) close(tag string) {
	if tag == p.held {
		p.release()
	}
	if p.held == "" {
		p.space(gapAround(tag))
	}
}

func gapAround(tag string) string {
	switch tag {
	case "td", "th":
		return " "
	case "br", "tr", "div", "dt", "dd", "li":
		return "\n"
	case "h1", "h2", "h3", "h4", "h5", "h6", "title", "p", "pre", "ul", "ol", "dl", "table", "blockquote", "hr",
		"section", "article", "header", "footer", "nav":
		return "\n\n"
	}
	return ""
}

// release writes the element that was held.
func (p *prose) release() {
	switch text := p.aside.String(); p.held {
	case "pre":
		p.write(safetext.Fenced("", text))
	case "code":
		p.write("`" + text + "`")
	case "a":
		p.link(text)
	}
	p.held = ""
	p.aside.Reset()
}

func (p *prose) link(text string) {
	label := strings.Join(strings.Fields(text), " ")
	target, err := p.base.Parse(p.target)
	if err != nil || label == "" || p.target == "" || p.target[0] == '#' || !strings.HasPrefix(target.Scheme, "http") {
		p.words(text)
		return
	}
	p.write(fmt.Sprintf("[%s](%s)", label, target))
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
