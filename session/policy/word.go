package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/rule"
)

// understood tells whether a node can do nothing but run the commands and
// redirections below it. Arithmetic and [[ ]] are left out because they evaluate what variables hold.
func understood(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause, *syntax.BinaryCmd, *syntax.Block, *syntax.Subshell,
		*syntax.IfClause, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause, *syntax.CaseItem,
		*syntax.TimeClause, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted,
		*syntax.CmdSubst, *syntax.ProcSubst, *syntax.Comment:
		return true
	case *syntax.Redirect:
		return node.N == nil || !strings.HasPrefix(node.N.Value, "{")
	case *syntax.Assign:
		return node.Index == nil
	case *syntax.WordIter:
		// A loop over PATH changes what every command in it means.
		return node.Name.Value == strings.ToLower(node.Name.Value)
	case *syntax.ParamExp:
		acting := []syntax.ParExpOperator{syntax.AssignUnset, syntax.AssignUnsetOrNull, syntax.OtherParamOps}
		acts := node.Exp != nil && slices.Contains(acting, node.Exp.Op)
		return !node.Excl && node.Index == nil && node.Slice == nil && !acts
	}
	return false
}

func (s *scanner) assignments(assigns []*syntax.Assign) []string {
	texts := make([]string, len(assigns))
	for i, assign := range assigns {
		if assign.Name != nil {
			texts[i] = assign.Name.Value
		}
		if assign.Append {
			texts[i] += "+"
		}
		if !assign.Naked {
			texts[i] += "="
		}
		if assign.Value != nil {
			texts[i] += s.text(assign.Value)
		}
	}
	return texts
}

func (s *scanner) texts(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = s.text(word)
	}
	return texts
}

// text returns a word without its quotes, and with rule.Unknown for each expansion.
func (s *scanner) text(word *syntax.Word) string {
	split := *word // SplitBraces changes its argument, and Walk knows no braces.
	syntax.SplitBraces(&split)
	text := unquote(split.Parts, false)
	if first, ok := word.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(first.Value, "~") {
		if text == "~" && len(word.Parts) == 1 || strings.HasPrefix(first.Value, "~/") {
			return s.home + text[1:]
		}
		return rule.Unknown
	}
	return text
}

func unquote(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(unescape(part.Value, quoted))
		case *syntax.DblQuoted:
			text.WriteString(unquote(part.Parts, true))
		case *syntax.SglQuoted:
			literal, err := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
			if err != nil {
				literal = rule.Unknown
			}
			text.WriteString(literal)
		default:
			text.WriteString(rule.Unknown)
		}
	}
	return text.String()
}

func unescape(literal string, quoted bool) string {
	var text strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("$`\"\\", literal[i+1]) >= 0) {
			i++
		}
		text.WriteByte(literal[i])
	}
	return text.String()
}
