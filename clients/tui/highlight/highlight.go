// Package highlight colours code with chroma's lexers. It works a line at a time, so that
// a block costs the same however long it has grown.
package highlight

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"agentls/clients/tui/styled"
)

// maxLine is the longest line that is worth colouring.
const maxLine = 1000

// byName keeps chroma's answers, since a search by file extension takes 10 ms.
var byName sync.Map

// Highlighter colours the consecutive lines of one piece of code. A copy goes on by itself.
type Highlighter struct {
	theme *styled.Theme
	lexer chroma.Lexer
	// opening holds the lines that led into a comment or a string that is still open.
	// chroma keeps no state between calls, so they are read again before the next line.
	opening string
}

// New returns a highlighter for a language's name or file extension. An unknown one stays plain.
func New(name string, theme *styled.Theme) Highlighter {
	name = strings.ToLower(strings.TrimPrefix(name, "."))
	found, known := byName.Load(name)
	if !known && name != "" {
		found = lexers.Get(name)
		byName.Store(name, found)
	}
	lexer, _ := found.(chroma.Lexer)
	return Highlighter{theme: theme, lexer: lexer}
}

// Line colours the next line, which has no line feed.
func (h *Highlighter) Line(line string) []styled.Span {
	if h.lexer != nil && len(line) <= maxLine {
		if spans, ok := h.colour(line); ok {
			return spans
		}
	}
	return []styled.Span{{Text: line}}
}

func (h *Highlighter) colour(line string) (spans []styled.Span, ok bool) {
	defer func() {
		if recover() != nil { // chroma panics when a pattern has run for 250 ms.
			h.lexer = nil
		}
	}()
	startsWithKey := strings.HasPrefix(strings.TrimSpace(line), `"`) && strings.Contains(line, `":`)
	if startsWithKey && h.lexer.Config().Name == "JSON" {
		h.opening = "{" // Only inside an object is a string taken for a key.
	}
	text := h.opening + line + h.ending()
	tokens, err := h.lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil, false
	}
	lineStart, lineEnd := len(h.opening), len(h.opening)+len(line)
	end, codeEnd := 0, 0 // of the last token, and of the last that is no comment or string
	for token := range tokens {
		if !strings.HasPrefix(text[end:], token.Value) {
			break // The lexer has changed the text, as it does bytes that are not UTF-8.
		}
		from := max(end, lineStart)
		end += len(token.Value)
		if to := min(end, lineEnd); from < to {
			spans = append(spans, styled.Span{Text: text[from:to], Style: h.style(token.Type)})
		}
		if !token.Type.InCategory(chroma.Comment) && !token.Type.InSubCategory(chroma.String) {
			codeEnd = end
		}
		if end > lineEnd+len("\n") {
			switch {
			case codeEnd > lineEnd:
				h.opening = ""
			case h.opening == "" || codeEnd > lineStart && lineEnd < maxLine:
				h.opening += line + "\n"
			}
			return spans, true
		}
	}
	return nil, false
}

// ending follows each line. Many lexers see a comment or a string only if its end is there, so it has the
// usual ends. The token of its x tells whether the next line starts inside one.
func (h *Highlighter) ending() string {
	if h.lexer.Config().Name == "Go" {
		return "\nx */ `\n"
	}
	return "\nx */ --> ]]\n"
}

func (h *Highlighter) style(token chroma.TokenType) styled.Style {
	switch {
	case token == chroma.KeywordConstant, token.InSubCategory(chroma.Number):
		return h.theme.Number
	case token == chroma.NameTag, token == chroma.CommentPreproc, token.InCategory(chroma.Keyword):
		return h.theme.Keyword
	case token == chroma.NameOther && h.lexer.Config().Name == "TOML": // A key, or a table's name.
		return h.theme.Keyword
	case token == chroma.CommentPreprocFile, token.InSubCategory(chroma.String):
		return h.theme.Literal
	case token == chroma.NameFunction, token == chroma.NameBuiltin, token == chroma.NameAttribute:
		return h.theme.Function
	case token == chroma.GenericSubheading, token.InCategory(chroma.Comment):
		return h.theme.Muted
	case token == chroma.GenericInserted:
		return h.theme.Good
	case token == chroma.GenericDeleted:
		return h.theme.Bad
	default:
		return styled.Plain
	}
}
