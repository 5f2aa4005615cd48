// Package gousers finds the Go packages that some edits can break, from their syntax alone.
//
// It starts with the names whose declarations have changed. A declaration that mentions such a name has changed too,
// so the search follows aliases, embedded types and inferred ones. A package is a user if it mentions any of them.
package gousers

import (
	"cmp"
	"context"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/workspace"
)

// A User is a package, or its tests, or its external tests. A server checks each of these apart.
type User struct {
	// Files are those of it that are built on this system.
	Files []string
	// Mentions are those of them that mention a changed name, and Text is theirs.
	Mentions []string
	Text     string
}

// Find returns the users of what some edits change, the nearest first. The edits may be made or not.
// It follows names no further once it has more than limit or ctx has ended, and then all is false.
func Find(
	ctx context.Context, read func(path string) ([]byte, error), edits []workspace.Edit, limit int,
) (users []User, all bool) {
	s := &search{module: newModule(read), scopes: map[string]*scope{}, uses: map[unit]map[string]bool{}}
	for _, edit := range edits {
		s.start(edit)
	}
	for len(s.queue) > 0 && len(s.units) <= limit && ctx.Err() == nil {
		dir := s.queue[0]
		s.queue = s.queue[1:]
		s.follow(ctx, dir)
	}
	all = len(s.queue) == 0 && ctx.Err() == nil
	for _, u := range s.units {
		var user User
		for _, name := range in(u.dir) {
			if isTest(name) == u.tests && s.builds(name) && s.packageOf(name) == u.pkg {
				user.Files = append(user.Files, name)
			}
			if s.uses[u][name] {
				user.Mentions = append(user.Mentions, name)
				user.Text += s.text(name)
			}
		}
		if user.Files != nil {
			users = append(users, user)
		}
	}
	return users, all
}

// unit identifies a User.
type unit struct {
	dir, pkg string
	tests    bool
}

// scope is what has changed in one folder's package.
type scope struct {
	// grown are types that have only got a new method. That matters where they embed or are embedded.
	changed, grown map[string]bool
	// exported tells that other packages may see it, and gone that they may be unable to import it.
	exported, gone bool
}

type search struct {
	module
	scopes map[string]*scope // By folder.
	// queue has the folders whose latest changes are yet to be followed.
	queue []string
	units []unit
	uses  map[unit]map[string]bool
}

// scope returns that of a file, to be changed.
func (s *search) scope(f *file) *scope {
	dir := filepath.Dir(f.path)
	if s.scopes[dir] == nil {
		s.scopes[dir] = &scope{changed: map[string]bool{}, grown: map[string]bool{}}
	}
	if !slices.Contains(s.queue, dir) {
		s.queue = append(s.queue, dir)
	}
	return s.scopes[dir]
}

// change notes a declaration as changed. An unexported method reaches other packages only through a declaration
// that mentions it, such as an interface. An exported one changes its type.
func (s *search) change(f *file, d declaration, isNew bool) {
	name, grows := d.name, false
	if d.receiver != "" && token.IsExported(d.name) {
		name, grows = d.receiver, isNew
	}
	exported := token.IsExported(name) && !isTest(f.path)
	if at := s.scopes[filepath.Dir(f.path)]; at != nil && at.changed[name] && (at.exported || !exported) {
		return
	}
	at := s.scope(f)
	at.exported = at.exported || exported
	if grows {
		at.grown[name] = true
	} else {
		at.changed[name] = true
	}
}

// follow looks at the files that can see what has changed in a folder.
func (s *search) follow(ctx context.Context, dir string) {
	at, pkg := s.scopes[dir], ""
	for _, name := range in(dir) {
		if !isTest(name) && s.builds(name) {
			pkg = cmp.Or(pkg, s.packageOf(name))
		}
		if at.occursIn(s.text(name)) {
			s.visit(s.file(name), at, ".", true)
		}
	}
	importPath, top := s.pathOf(dir)
	if !at.exported || top == "" {
		return
	}
	for _, name := range s.around(ctx, top) {
		if ctx.Err() != nil {
			return
		}
		text := s.text(name)
		if !strings.Contains(text, importPath) || !at.gone && !at.occursIn(text) {
			continue
		}
		if alias, imports := s.importOf(name, importPath); imports {
			if at.gone {
				s.use(s.file(name))
			}
			s.visit(s.file(name), at, cmp.Or(alias, pkg), false)
		}
	}
}

// occursIn spares most files the parser.
func (at *scope) occursIn(text string) bool {
	for _, names := range []map[string]bool{at.changed, at.grown} {
		for name := range names {
			if strings.Contains(text, name) {
				return true
			}
		}
	}
	return false
}

// visit looks for a scope's names in a file that knows its package by a qualifier. With "." it needs none.
func (s *search) visit(f *file, at *scope, qualifier string, own bool) {
	mentions := func(tokens []string, names map[string]bool) bool {
		for i, t := range tokens {
			qualified := qualifier == "." || i >= 2 && tokens[i-1] == "." && tokens[i-2] == qualifier
			if names[t] && qualified && (own || token.IsExported(t)) {
				return true
			}
		}
		return false
	}
	tokens := tokensOf(f.text)
	if mentions(tokens, at.changed) || own && mentions(tokens, at.grown) || mentions(f.embedded(f.tree), at.grown) {
		s.use(f)
		for _, d := range f.declarations() {
			shadows := own && at.grown[d.name] && d.embeds != nil
			if shadows || mentions(d.tokens, at.changed) || mentions(d.embeds, at.grown) {
				s.change(f, d, false)
			}
		}
	}
}

func (s *search) use(f *file) {
	u := unit{filepath.Dir(f.path), f.pkg, isTest(f.path)}
	if s.uses[u] == nil {
		s.units, s.uses[u] = append(s.units, u), map[string]bool{}
	}
	s.uses[u][f.path] = true
}
