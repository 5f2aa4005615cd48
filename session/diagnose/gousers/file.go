package gousers

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// file is the syntax of one, as far as it can be parsed.
type file struct {
	path, text, pkg string
	tree            *ast.File
	// imports gives, by path, the name that an import is given, or "".
	imports map[string]string
}

// A declaration is what other code sees of a name: no comment, and no body of a function.
type declaration struct {
	// receiver is the type of a method, or "".
	name, receiver string
	tokens         []string
	// embeds are the tokens of the types whose fields and methods it takes over.
	embeds []string
}

func parse(name, text string) *file {
	tree, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution|parser.AllErrors)
	f := &file{path: name, text: text, pkg: tree.Name.Name, tree: tree, imports: map[string]string{}}
	for _, spec := range tree.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		f.imports[imported] = cmp.Or(spec.Name, &ast.Ident{}).Name
	}
	return f
}

// between returns the text between two places, which a syntax error may have left out of order.
func (f *file) between(from, to token.Pos) string {
	end := min(max(int(to-f.tree.FileStart), 0), len(f.text))
	return f.text[min(max(int(from-f.tree.FileStart), 0), end):end]
}

func tokensOf(text string) (tokens []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		tokens = append(tokens, cmp.Or(literal, kind.String()))
	}
	return tokens
}

// outline returns the tokens of a node, without those inside literals that have no bearing on its type.
func (f *file) outline(node ast.Node) (tokens []string) {
	done := node.Pos()
	ast.Inspect(node, func(inner ast.Node) bool {
		var from, to token.Pos
		switch n := inner.(type) {
		case *ast.BlockStmt:
			from, to = n.Lbrace, n.Rbrace
		case *ast.CompositeLit:
			if array, is := n.Type.(*ast.ArrayType); is && array.Len != nil { // Its elements may give its length.
				return true
			}
			from, to = n.Lbrace, n.Rbrace
		}
		if from > done {
			tokens, done = append(tokens, tokensOf(f.between(done, from))...), to
		}
		return true
	})
	return append(tokens, tokensOf(f.between(done, node.End()))...)
}

// embedded returns the tokens of the types that are embedded in a node, or that it gives another name.
func (f *file) embedded(node ast.Node) (tokens []string) {
	ast.Inspect(node, func(inner ast.Node) bool {
		switch n := inner.(type) {
		case *ast.StructType:
			for _, field := range n.Fields.List {
				if field.Names == nil {
					tokens = append(tokens, f.outline(field.Type)...)
				}
			}
		case *ast.TypeSpec:
			switch n.Type.(type) {
			case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr, *ast.StarExpr, *ast.ParenExpr:
				tokens = append(tokens, f.outline(n.Type)...)
			}
		}
		return true
	})
	return tokens
}

func (f *file) declarations() (all []declaration) {
	for _, node := range f.tree.Decls {
		switch n := node.(type) {
		case *ast.FuncDecl:
			d := declaration{name: n.Name.Name, tokens: tokensOf(f.between(n.Name.End(), n.Type.End()))}
			if n.Recv.NumFields() > 0 {
				receiver := f.outline(n.Recv.List[0].Type)
				if i := slices.IndexFunc(receiver, token.IsIdentifier); i >= 0 {
					d.receiver, receiver[i] = receiver[i], ""
				}
				d.tokens = append(d.tokens, receiver...)
			}
			all = append(all, d)
		case *ast.GenDecl:
			all = append(all, f.group(n)...)
		}
	}
	return slices.DeleteFunc(all, func(d declaration) bool { return d.name == "_" })
}

func (f *file) group(group *ast.GenDecl) (all []declaration) {
	var tokens []string
	for i, spec := range group.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			all = append(all, declaration{name: s.Name.Name, tokens: f.outline(s), embeds: f.embedded(s)})
		case *ast.ValueSpec:
			if group.Tok == token.VAR && s.Type != nil {
				tokens = f.outline(s.Type)
			} else if s.Values != nil { // A constant without a value repeats the last.
				tokens = f.outline(s)
			}
			kind := group.Tok.String()
			if slices.Contains(tokens, "iota") {
				kind += strconv.Itoa(i)
			}
			for j, name := range s.Names {
				place := []string{kind, strconv.Itoa(j)}
				all = append(all, declaration{name: name.Name, tokens: append(place, tokens...)})
			}
		}
	}
	return all
}

// head returns what decides whether a file is built, and in which package.
func (f *file) head() string {
	head := []string{f.pkg}
	for line := range strings.Lines(f.between(f.tree.FileStart, f.tree.Package)) {
		if strings.Contains(line, "go:build") || strings.Contains(line, "+build") {
			head = append(head, strings.TrimSpace(line))
		}
	}
	return strings.Join(head, "\n")
}

// meaning returns a declaration with the imports that it may rest on, since the same text can name another package.
func (f *file) meaning(d declaration) string {
	var named, unnamed []string
	for _, imported := range slices.Sorted(maps.Keys(f.imports)) {
		name := cmp.Or(f.imports[imported], path.Base(imported))
		if name == "." || slices.Contains(d.tokens, name) {
			named = append(named, name, imported)
		}
		// A package need not be called as its path ends. Those of the standard library are, but for a version.
		if f.imports[imported] == "" && (strings.Contains(imported, "/") || !token.IsIdentifier(name)) {
			unnamed = append(unnamed, imported)
		}
	}
	for i, t := range d.tokens {
		if t == "." && i > 0 && !slices.Contains(named, d.tokens[i-1]) {
			return strings.Join(slices.Concat(d.tokens, named, unnamed), " ")
		}
	}
	return strings.Join(slices.Concat(d.tokens, named), " ")
}
