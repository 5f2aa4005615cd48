package tools

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
)

// Nothing can interrupt the conversion of a page, so these limit it beforehand.
const (
	maxTags           = 300_000
	maxConversionCost = 128 << 20
)

// parseHTML refuses a page whose conversion would take minutes or gigabytes.
func parseHTML(source []byte, address string) (*html.Node, error) {
	if bytes.Count(source, []byte("<")) > maxTags {
		return nil, errors.New("it has too many tags")
	}
	// The parser copies unclosed formatting tags into each later paragraph. A prefix hides them from it.
	const prefix = "x-formatting-"
	formatting := regexp.MustCompile(`(?i)(</?)((?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])`)
	document, err := html.Parse(bytes.NewReader(formatting.ReplaceAll(source, []byte("${1}"+prefix+"$2"))))
	if err != nil {
		return nil, err
	}
	for node := range document.Descendants() {
		node.Data = strings.ReplaceAll(node.Data, prefix, "")
		// Tooltips would only cost tokens.
		node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "title" })
	}
	if conversionCost(document, 1, address) > maxConversionCost {
		return nil, errors.New("it is too complex")
	}
	return document, nil
}

// conversionCost roughly counts the bytes that the converter will write for a node.
func conversionCost(node *html.Node, depth int, address string) int {
	size := len(node.Data)
	switch node.Data {
	case "blockquote", "ol", "ul": // Each level indents and copies all that it holds.
		depth += 1 + len(dom.GetAttributeOr(node, "start", ""))/3
	case "a":
		size += len(address) + len(dom.GetAttributeOr(node, "href", ""))
	}
	cost := size * depth * depth
	text := 0
	for child := range node.ChildNodes() {
		cost += conversionCost(child, depth, address)
		if child.Type == html.TextNode {
			text += len(child.Data)
		} else if child.Data != "br" { // Where a node is left out, the text around it is copied into one.
			cost += text / 64
		}
	}
	return cost
}
