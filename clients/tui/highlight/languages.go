package highlight

import "github.com/alecthomas/chroma/v2"

// language is what sets one syntax apart from the strings, numbers and calls that all share.
type language struct {
	// names are its names in a code fence and its file extensions.
	names    string
	keywords string
	anyCase  bool
	// comment is the pattern that starts a comment up to the line's end.
	comment string
	regions []region
	// first are rules that go before all others.
	first []chroma.Rule
}

// region is a comment or a string that may span lines.
type region struct {
	open, shut string
	token      chroma.TokenType
}

func languages() []language {
	const (
		hash    = `(?<!\S)#`
		control = "break case continue default do else for if return switch while "
		classes = "catch class enum extends finally implements import interface new private protected public static super this throw try "
	)
	block, backtick := region{"/*", "*/", chroma.Comment}, region{"`", "`", chroma.String}
	triple := region{`"""`, `"""`, chroma.String}
	return []language{
		{names: "go golang", comment: "//", regions: []region{block, backtick},
			keywords: "break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var"},
		{names: "js jsx mjs cjs javascript ts tsx mts typescript", comment: "//", regions: []region{block, backtick},
			keywords: control + classes + "as async await const delete export from function in instanceof let of readonly type typeof var void yield"},
		{names: "py pyi python python3", comment: "#", regions: []region{triple, {"'''", "'''", chroma.String}},
			keywords: "and as assert async await break case class continue def del elif else except finally for from global if import in is lambda match nonlocal not or pass raise return try while with yield"},
		{names: "rs rust", comment: "//", regions: []region{block},
			keywords: "as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod move mut pub ref return self Self static struct super trait type unsafe use where while"},
		{names: "c h cc cpp cxx hpp c++ objc", comment: "//", regions: []region{block}, first: []chroma.Rule{rule(`^\s*#\s*\w+`, chroma.Keyword)},
			keywords: control + "auto bool catch char class const constexpr delete double enum extern float goto inline int long namespace new private public short signed sizeof static struct template throw try typedef typename union unsigned using virtual void"},
		{names: "java kt kts kotlin cs csharp c# scala swift dart php", comment: "//", regions: []region{block, triple},
			keywords: control + classes + "abstract async await boolean const def final foreach fun func function guard in int is let namespace object override package record struct throws use using val var void when"},
		{names: "rb ruby ex exs elixir", comment: hash,
			keywords: "begin case class def defmodule defp do else elsif end ensure fn if module raise require rescue return self then unless until when while yield"},
		{names: "lua", comment: "--", regions: []region{{"--[[", "]]", chroma.Comment}, {"[[", "]]", chroma.String}},
			keywords: "and break do else elseif end for function goto if in local not or repeat return then until while"},
		{names: "sh bash zsh fish shell console make makefile mk dockerfile", comment: hash, first: []chroma.Rule{rule(`\$(\w+|\{[^}\n]*\})`, chroma.NameFunction)},
			keywords: "case do done elif else esac export fi for function if in local return then until while CMD COPY ENTRYPOINT ENV FROM RUN WORKDIR"},
		{names: "sql", comment: "--", regions: []region{block}, anyCase: true,
			keywords: "alter and as asc by case create delete desc distinct drop else end from group having in index inner insert into is join key left like limit not on or order primary references select set table then union update values when where with"},
		{names: "json jsonc jsonl", comment: "//", first: []chroma.Rule{rule(`"(\\.|[^"\\\n])*"(?=\s*:)`, chroma.NameFunction)}},
		{names: "yaml yml toml ini env", comment: hash, first: []chroma.Rule{rule(`^\[.*\]`, chroma.Keyword), rule(`[\w.-]+(?=\s*=|:\s)`, chroma.NameFunction)}},
		{names: "html htm xml svg vue svelte", regions: []region{{"<!--", "-->", chroma.Comment}}, first: []chroma.Rule{rule(`</?\w[\w:-]*|/?>`, chroma.Keyword), rule(`[\w-]+(?==)`, chroma.NameFunction)}},
		{names: "css scss less", regions: []region{block}, first: []chroma.Rule{rule(`@[\w-]+`, chroma.Keyword), rule(`[\w-]+(?=:\s)`, chroma.NameFunction)}},
		{names: "diff patch", first: []chroma.Rule{rule(`^\+.*`, chroma.GenericInserted), rule(`^-.*`, chroma.GenericDeleted), rule(`^@@.*`, chroma.Comment), rule(`.+`, chroma.Text)}},
	}
}
