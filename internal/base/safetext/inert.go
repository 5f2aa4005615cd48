package safetext

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Inert returns a model's markdown as it is, if a viewer would only format it. With HTML, an image,
// a link that could run something or a block that swallows what follows, it goes in a code block.
func Inert(markdown string) string {
	markdown = Text(markdown)
	// A bar ends a code span in viewers that know tables, and not in others.
	withTables := goldmark.New(goldmark.WithExtensions(extension.Table))
	if onlyFormats(goldmark.New(), markdown) && onlyFormats(withTables, markdown) {
		return markdown
	}
	return Fenced("markdown", markdown)
}

func onlyFormats(viewer goldmark.Markdown, markdown string) bool {
	source := []byte(markdown + "\n\n***\n") // An unclosed block would swallow this rule.
	context := parser.NewContext()
	root := viewer.Parser().Parse(text.NewReader(source), parser.WithContext(context))
	// A link definition could turn ![this] in another text of the same document into an image.
	inert := root.LastChild().Kind() == ast.KindThematicBreak && len(context.References()) == 0
	_ = ast.Walk(root, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.HTMLBlock, *ast.RawHTML, *ast.Image:
			inert = false
		case *ast.Link:
			inert = inert && isPlainLink(node.Destination)
		case *ast.AutoLink:
			inert = inert && isPlainLink(node.URL(source))
		}
		return ast.WalkContinue, nil
	})
	return inert
}

func isPlainLink(destination []byte) bool {
	decoded := util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(destination)))
	link, err := url.Parse(string(bytes.TrimSpace(decoded)))
	// To a parser of addresses, main.go:12 has a scheme. The schemes that run something have no dot.
	return err == nil && (slices.Contains([]string{"", "http", "https", "mailto"}, link.Scheme) ||
		strings.Contains(link.Scheme, ".") && strings.Trim(link.Opaque, "0123456789:-") == "" && link.Opaque != "")
}
