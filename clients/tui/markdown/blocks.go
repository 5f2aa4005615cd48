package markdown

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"agentls/clients/tui/highlight"
	"agentls/clients/tui/styled"
)

// maxProse keeps lines readable in a wide window. Code and tables take all of it.
const maxProse = 116

// minNested is the room below which lists and quotes stop indenting.
const minNested = 6

// The parser leaves link definitions as text: the links that use them are drawn before they arrive.
var sharedParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(append(parser.DefaultInlineParsers(),
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(extension.NewStrikethroughParser(), 500))...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
})

// painter draws parsed markdown.
type painter struct {
	theme  *styled.Theme
	width  int
	source []byte
	// number is the next number of a numbered list that ended the last part. It is 0 if none did.
	number int
}

func (p *painter) document(source string) []string {
	if strings.TrimSpace(source) == "" {
		return nil
	}
	p.source = []byte(source)
	root := sharedParser().Parse(text.NewReader(p.source))
	// Lists that number every item 1 go on counting across parts.
	if list, ok := root.FirstChild().(*ast.List); ok && list.Start == 1 && p.number > 0 {
		list.Start = p.number
	}
	p.number = 0
	if list, ok := root.LastChild().(*ast.List); ok && list.IsOrdered() {
		p.number = list.Start + list.ChildCount()
	}
	return p.children(root, p.width)
}

func (p *painter) children(parent ast.Node, width int) []string {
	var rows []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		setApart := node.HasBlankPreviousLines() || node.Kind() == ast.KindHeading || node.Kind() == extast.KindTable
		if setApart && len(rows) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, p.block(node, width)...)
	}
	return rows
}

func (p *painter) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.Heading:
		style := styled.Bold
		if node.Level <= 2 {
			style = style.With(p.theme.Accent)
		}
		return styled.Wrap(min(width, maxProse), p.inlines(node, style)...)
	case *ast.Paragraph, *ast.TextBlock:
		return styled.Wrap(min(width, maxProse), p.inlines(node, styled.Plain)...)
	case *ast.List:
		return p.list(node, width)
	case *ast.Blockquote:
		if width-2 < minNested {
			return p.children(node, width)
		}
		bar := p.theme.Border.Paint("▎") + " "
		return styled.Hang(bar, bar, p.children(node, width-2))
	case *ast.ThematicBreak:
		return []string{p.theme.Rule(min(width, 40))}
	case *extast.Table:
		return p.table(node, width)
	case *ast.FencedCodeBlock:
		return p.code(string(node.Language(p.source)), node.Lines().Value(p.source), width)
	case *ast.HTMLBlock:
		html := node.Lines().Value(p.source)
		if node.HasClosure() {
			html = append(html, node.ClosureLine.Value(p.source)...)
		}
		return styled.Plain.Wrap(width, string(html))
	default:
		return p.code("", node.Lines().Value(p.source), width)
	}
}

func (p *painter) code(language string, source []byte, width int) []string {
	var rows []string
	code := highlight.New(language, p.theme)
	for line := range strings.Lines(string(source)) {
		rows = append(rows, codeRows(code.Line(strings.TrimSuffix(line, "\n")), width)...)
	}
	return rows
}

func (p *painter) list(list *ast.List, width int) []string {
	var rows []string
	for item, n := list.FirstChild(), list.Start; item != nil; item, n = item.NextSibling(), n+1 {
		marker, style := "• ", p.theme.Muted
		if list.IsOrdered() {
			marker = strconv.Itoa(n) + ". "
		} else if box := takeBox(item); box != nil {
			mark := p.box(box)
			marker, style = mark.Text, mark.Style
		}
		indent := styled.Width(marker)
		if min(width, maxProse)-indent < minNested {
			rows = slices.Concat(rows, style.Wrap(width, marker), p.children(item, width))
			continue
		}
		body := p.children(item, min(width, maxProse)-indent)
		if len(body) == 0 {
			body = []string{""}
		}
		rows = append(rows, styled.Hang(style.Paint(marker), strings.Repeat(" ", indent), body)...)
	}
	return rows
}

// takeBox removes the box that starts a task, which then stands in for its bullet.
func takeBox(item ast.Node) *extast.TaskCheckBox {
	text := item.FirstChild()
	if text == nil {
		return nil
	}
	box, isTask := text.FirstChild().(*extast.TaskCheckBox)
	if isTask {
		text.RemoveChild(text, box)
	}
	return box
}

func (p *painter) box(box *extast.TaskCheckBox) styled.Span {
	if box.IsChecked {
		return styled.Span{Text: "✓ ", Style: p.theme.Good}
	}
	return styled.Span{Text: "○ ", Style: p.theme.Muted}
}
