package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// reader collects a protocol from declarations, and the faults that it meets.
type reader struct {
	protocol
	files  *token.FileSet
	faults []error
}

func parse(dirs ...string) (*protocol, error) {
	r := &reader{files: token.NewFileSet()}
	var declarations []*ast.GenDecl
	for _, dir := range dirs {
		found, err := r.declarations(dir)
		if err != nil {
			return nil, err
		}
		declarations = append(declarations, found...)
	}
	// Types come first, since a constant may belong to one of another file.
	for _, d := range declarations {
		for _, spec := range d.Specs {
			spec, ok := spec.(*ast.TypeSpec)
			if ok && spec.Name.IsExported() && spec.TypeParams == nil && spec.Assign == token.NoPos {
				r.readType(spec, prose(cmp.Or(spec.Doc, d.Doc)))
			}
		}
	}
	for _, d := range declarations {
		for _, spec := range d.Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && d.Tok == token.CONST && spec.Names[0].IsExported() {
				r.readConstant(spec, d)
			}
		}
	}
	return &r.protocol, errors.Join(r.faults...)
}

func (r *reader) declarations(dir string) (found []*ast.GenDecl, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if len(paths) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("no Go files in %s; run this from the repository's root", dir))
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(r.files, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, d := range file.Decls {
			if d, ok := d.(*ast.GenDecl); ok {
				found = append(found, d)
			}
		}
	}
	return found, nil
}

func (r *reader) fault(at ast.Node, format string, args ...any) {
	r.faults = append(r.faults, fmt.Errorf("%s: %s", r.files.Position(at.Pos()), fmt.Sprintf(format, args...)))
}

func (r *reader) readType(spec *ast.TypeSpec, doc string) {
	d := &definition{name: spec.Name.Name, doc: doc}
	if r.lookup(d.name) != nil {
		r.fault(spec, "two wire types are named %s", d.name)
	}
	if object, ok := spec.Type.(*ast.StructType); ok {
		d.fields = r.readFields(object)
	} else if types.ExprString(spec.Type) != "string" {
		r.fault(spec, "a wire type must be a struct or a string")
	}
	r.types = append(r.types, d)
}

func (r *reader) readFields(object *ast.StructType) (fields []field) {
	wireNames := map[string]string{}
	for _, f := range object.Fields.List {
		if len(f.Names) == 0 {
			fields = append(fields, field{typ: r.readRef(f.Type), embedded: true})
			continue
		}
		if f.Tag == nil {
			r.fault(f, "%s needs a json tag", f.Names[0])
			continue
		}
		name, options, _ := strings.Cut(reflect.StructTag(strings.Trim(f.Tag.Value, "`")).Get("json"), ",")
		wireNames[f.Names[0].Name] = name
		doc := prose(cmp.Or(f.Doc, f.Comment))
		fields = append(fields, field{name: name, doc: doc, typ: r.readRef(f.Type), optional: options == "omitzero"})
	}
	for i := range fields {
		fields[i].doc = rename(fields[i].doc, wireNames)
	}
	return fields
}

func (r *reader) readRef(expr ast.Expr) ref {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return r.readRef(expr.X)
	case *ast.SelectorExpr:
		if types.ExprString(expr) == "json.RawMessage" {
			return ref{name: "unknown"}
		}
		if from := types.ExprString(expr.X); from == "state" || from == "problem" {
			return ref{name: expr.Sel.Name}
		}
	case *ast.ArrayType:
		return ref{name: "array", element: new(r.readRef(expr.Elt))}
	default:
		builtin := map[string]string{
			"string": "string", "bool": "boolean", "int": "integer", "int64": "integer",
			"float64": "number", "Null": "null", "struct{}": "object",
		}
		if name := types.ExprString(expr); builtin[name] != "" || token.IsExported(name) {
			return ref{name: cmp.Or(builtin[name], name)}
		}
	}
	r.fault(expr, "%s has no form on the wire", types.ExprString(expr))
	return ref{}
}

func (r *reader) readConstant(spec *ast.ValueSpec, group *ast.GenDecl) {
	literal, ok := firstLiteral(spec.Values)
	if !ok {
		r.fault(spec, "a wire constant must be a literal")
		return
	}
	c := constant{name: spec.Names[0].Name, doc: prose(cmp.Or(spec.Doc, spec.Comment)), literal: literal}
	switch typ := spec.Type.(type) {
	case *ast.IndexExpr:
		r.readMethod(c, typ.X, typ.Index, nil)
	case *ast.IndexListExpr:
		r.readMethod(c, typ.X, typ.Indices[0], new(r.readRef(typ.Indices[1])))
	case *ast.Ident:
		if enum := r.lookup(typ.Name); enum != nil {
			enum.values = append(enum.values, c)
		}
	default:
		if c.doc == "" && spec == group.Specs[0] {
			c.doc = prose(group.Doc)
		}
		r.constants = append(r.constants, c)
	}
}

func firstLiteral(values []ast.Expr) (string, bool) {
	if len(values) == 1 {
		if literal, ok := values[0].(*ast.BasicLit); ok {
			return literal.Value, true
		}
	}
	return "", false
}

func (r *reader) readMethod(c constant, kind, params ast.Expr, result *ref) {
	if !slices.ContainsFunc(methodKinds, func(k methodKind) bool { return k.name == types.ExprString(kind) }) {
		r.fault(kind, "add %s to the generator's methodKinds", types.ExprString(kind))
	}
	name := strings.Trim(c.literal, `"`)
	r.methods = append(r.methods, method{
		kind: types.ExprString(kind), name: name, doc: rename(c.doc, map[string]string{c.name: name}),
		params: r.readRef(params), result: result,
	})
}

func prose(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}

var word = regexp.MustCompile(`\w+`)

// rename replaces Go's names in a comment with the wire's.
func rename(doc string, names map[string]string) string {
	return word.ReplaceAllStringFunc(doc, func(w string) string {
		if name, ok := names[w]; ok {
			return "`" + name + "`"
		}
		return w
	})
}
