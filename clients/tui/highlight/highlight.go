// Package highlight colours code a line at a time, so that a block costs the same
// however long it has grown. Lexers are built on first use: importing chroma's own
// would add 19 ms to the start of every command.
package highlight

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"

	"agentls/clients/tui/styled"
)

const (
	// maxLine is the longest line that is worth colouring.
	maxLine = 1000
	// stillInside, plus a region's index, marks a line's end within that region.
	stillInside chroma.TokenType = 100_000
)

var lexers sync.Map // by the language's names

// Highlighter colours the consecutive lines of one piece of code.
type Highlighter struct {
	theme *styled.Theme
	lexer chroma.Lexer
	state string
}

// New returns a highlighter for a language's name or file extension. An unknown one stays plain.
func New(name string, theme *styled.Theme) Highlighter {
	name = strings.ToLower(strings.TrimPrefix(name, "."))
	h := Highlighter{theme: theme, state: "root"}
	for _, l := range languages() {
		if slices.Contains(strings.Fields(l.names), name) {
			lexer, _ := lexers.LoadOrStore(l.names, chroma.MustNewLexer(&chroma.Config{CaseInsensitive: l.anyCase}, l.rules))
			h.lexer = lexer.(chroma.Lexer)
		}
	}
	return h
}

// Line colours the next line, which has no line feed.
func (h *Highlighter) Line(line string) []styled.Span {
	plain := []styled.Span{{Text: line}}
	if h.lexer == nil || len(line) > maxLine {
		return plain
	}
	tokens, err := chroma.Tokenise(h.lexer, &chroma.TokeniseOptions{State: h.state}, line+"\n")
	if err != nil {
		return plain
	}
	h.state = "root"
	var spans []styled.Span
	for _, token := range tokens {
		text, style := strings.TrimSuffix(token.Value, "\n"), h.style(token.Type)
		switch last := len(spans) - 1; {
		case token.Type >= stillInside:
			h.state = strconv.Itoa(int(token.Type - stillInside))
		case last >= 0 && spans[last].Style == style:
			spans[last].Text += text
		default:
			spans = append(spans, styled.Span{Text: text, Style: style})
		}
	}
	return spans
}

func (h *Highlighter) style(token chroma.TokenType) styled.Style {
	switch token {
	case chroma.Keyword:
		return h.theme.Keyword
	case chroma.String:
		return h.theme.Literal
	case chroma.Number:
		return h.theme.Number
	case chroma.NameFunction:
		return h.theme.Function
	case chroma.Comment:
		return h.theme.Muted
	case chroma.GenericInserted:
		return h.theme.Good
	case chroma.GenericDeleted:
		return h.theme.Bad
	default:
		return styled.Plain
	}
}

func (l language) rules() chroma.Rules {
	rules := chroma.Rules{}
	root := slices.Clone(l.first)
	for i, r := range l.regions {
		state := strconv.Itoa(i)
		root = append(root, chroma.Rule{Pattern: regexp.QuoteMeta(r.open), Type: r.token, Mutator: chroma.Push(state)})
		rules[state] = []chroma.Rule{
			{Pattern: regexp.QuoteMeta(r.shut), Type: r.token, Mutator: chroma.Push("root")},
			rule(`\n`, stillInside+chroma.TokenType(i)),
			rule(`[\w ]+|.`, r.token),
		}
	}
	if l.comment != "" {
		root = append(root, rule(l.comment+`.*`, chroma.Comment))
	}
	if l.keywords != "" {
		root = append(root, rule(chroma.Words(``, `\b`, strings.Fields(l.keywords)...), chroma.Keyword))
	}
	rules["root"] = append(root,
		rule(`\s+`, chroma.Text),
		rule(`"(\\.|[^"\\\n])*"|(?<![&<])'(\\.|[^'\\\n])*'`, chroma.String),
		rule(`\d[\w.]*|(true|false|null|nil|True|False|None)\b`, chroma.Number),
		rule(`\w+(?=\()`, chroma.NameFunction),
		rule(`\w+|.`, chroma.Text),
	)
	return rules
}

func rule(pattern string, token chroma.TokenType) chroma.Rule {
	return chroma.Rule{Pattern: pattern, Type: token}
}
