package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"agentls/clients/tui/styled"
)

func (p *painter) inlines(parent ast.Node, style styled.Style) []styled.Span {
	var spans []styled.Span
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		spans = append(spans, p.inline(node, style)...)
	}
	return spans
}

func (p *painter) inline(node ast.Node, style styled.Style) []styled.Span {
	switch node := node.(type) {
	case *ast.Text:
		return []styled.Span{{Text: p.text(node), Style: style}}
	case *ast.CodeSpan:
		return p.inlines(node, style.With(p.theme.Accent))
	case *ast.Emphasis:
		if node.Level == 1 {
			return p.inlines(node, style.With(styled.Italic))
		}
		if name := p.dunder(node); name != "" {
			return []styled.Span{{Text: name, Style: style}}
		}
		return p.inlines(node, style.With(styled.Bold))
	case *extast.Strikethrough:
		return p.inlines(node, style.With(styled.Strike))
	case *ast.Link:
		return p.link(node, string(node.Destination), style)
	case *ast.Image:
		return p.link(node, string(node.Destination), style)
	case *ast.AutoLink:
		return []styled.Span{{Text: string(node.Label(p.source)), Style: style.With(styled.Underline)}}
	case *ast.RawHTML:
		html := string(node.Segments.Value(p.source))
		if strings.Trim(html, "</ >") == "br" {
			html = "\n"
		}
		return []styled.Span{{Text: html, Style: style}}
	case *extast.TaskCheckBox:
		return []styled.Span{p.box(node)}
	default:
		return p.inlines(node, style)
	}
}

// dunder returns a name such as __init__, which is meant as it is written and not as bold text, or "".
func (p *painter) dunder(node *ast.Emphasis) string {
	first, startsWithText := node.FirstChild().(*ast.Text)
	last, endsWithText := node.LastChild().(*ast.Text)
	if !startsWithText || !endsWithText || first.Segment.Start == 0 || p.source[first.Segment.Start-1] != '_' {
		return ""
	}
	name := string(p.source[first.Segment.Start:last.Segment.Stop])
	if strings.ContainsAny(name, " \n") {
		return ""
	}
	return "__" + name + "__"
}

// text keeps the author's line breaks, as chats do.
func (p *painter) text(node *ast.Text) string {
	value := node.Value(p.source)
	if !node.IsRaw() {
		value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		return string(value) + "\n"
	}
	return string(value)
}

// link shows where it leads, so that its label cannot mislead.
func (p *painter) link(node ast.Node, target string, style styled.Style) []styled.Span {
	spans := p.inlines(node, style.With(styled.Underline))
	if len(spans) == 1 && spans[0].Text == target {
		return spans
	}
	return append(spans, styled.Span{Text: " (" + target + ")", Style: p.theme.Muted})
}
