package lsp

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agentls/internal/base/position"
	"agentls/session/language"
	"agentls/session/workspace"
)

// maxSought is how many files are opened so that a server finds a name in them.
const maxSought = 100

// seek opens the files in which the server would otherwise miss a name. It returns why it may still miss some.
func (s *server) seek(ctx context.Context, files Files, q language.Question) (doubt string, _ error) {
	name := s.nameIn(q)
	if name == "" || !slices.Contains(s.seeks, q.Method) {
		return "", nil
	}
	paths := s.mentioning(ctx, files, name)
	if len(paths) > maxSought && !hasAny(s.root, s.listsFiles) {
		doubt = fmt.Sprintf("%s has searched %d of the %d files that have this name", s.name, maxSought, len(paths))
	}
	opened, err := s.open(files, paths[:min(len(paths), maxSought)])
	if err == nil && s.pushes { // Only then has it read them.
		err = s.awaitPublished(ctx, opened, &findings{})
	}
	return doubt, err
}

// nameIn returns the name that a question is about.
func (s *server) nameIn(q language.Question) string {
	if q.Method == language.WorkspaceSymbols {
		return q.Name
	}
	text := s.documents[q.Path].text
	at := position.UTF16.Offset(text, q.Position)
	inName := func(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	return text[len(strings.TrimRightFunc(text[:at], inName)) : len(text)-len(strings.TrimLeftFunc(text[at:], inName))]
}

// mentioning returns the files that have a name. The first of each folder comes before the second of any.
func (s *server) mentioning(ctx context.Context, files Files, name string) []string {
	var firsts, others []string
	folders := map[string]bool{}
	for _, path := range s.sources() {
		if ctx.Err() != nil {
			break
		}
		switch text, _ := files.ReadText(path); {
		case !bytes.Contains(text, []byte(name)):
		case folders[filepath.Dir(path)]:
			others = append(others, path)
		default:
			firsts, folders[filepath.Dir(path)] = append(firsts, path), true
		}
	}
	return append(firsts, others...)
}

// sources returns the project's files that the server is for, in order.
func (s *server) sources() []string {
	paths := slices.Concat(slices.Collect(maps.Keys(s.disk.files)), slices.Collect(maps.Keys(s.documents)))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		return !s.serves(path) || !workspace.Holds(s.root, path)
	})
}
