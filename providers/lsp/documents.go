package lsp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"agentls/session/language"
	"agentls/session/workspace"
)

// maxOpen is how many documents stay open that a question does not need.
const maxOpen = 50

// Files are a folder's, as the agent sees them.
type Files interface {
	Root() string
	ReadText(path string) ([]byte, error)
	// UnsavedUnder returns the files under a folder that differ in an editor.
	UnsavedUnder(dir string) []string
}

// document is a file whose text the server has from us.
type document struct {
	text    string
	version int
	// diagnostics are those of its last check.
	diagnostics []language.Diagnostic
	// These are by the server's clock.
	usedAt, sentAt, checkedAt int
}

// Nothing here heeds a question's deadline, since a server that got half of the news would stay wrong.

// refresh tells the server what has changed on disk and in editors, and reports whether anything has.
func (s *server) refresh(files Files) (news bool, _ error) {
	changes := s.disk.scan(s.ctx)
	for path, how := range changes {
		mayLoad := s.isManifest(path) && s.inbox.status().Health == "error"
		if mayLoad || how != workspace.Deleted && s.isExposed(path) {
			return true, errReplace
		}
	}
	if news = len(changes) > 0; news {
		if err := s.announce(changes); err != nil {
			return news, err
		}
	}
	unsaved := slices.DeleteFunc(files.UnsavedUnder(s.root), func(path string) bool { return !s.serves(path) })
	for _, path := range slices.Concat(slices.Collect(maps.Keys(s.documents)), unsaved) {
		sent, err := s.send(files, path)
		if err != nil {
			return news, err
		}
		news = news || sent
	}
	s.keep(unsaved)
	s.unsaved = unsaved
	if news {
		s.changedAt, s.settled = s.clock, false
	}
	if len(changes) > 0 && s.notice != nil {
		return news, s.notice(s, files, changes)
	}
	return news, nil
}

func (s *server) announce(changes changes) error {
	var events []object
	for path, how := range changes {
		events = append(events, object{"uri": uri.File(path), "type": how})
	}
	return s.conn.Notify(s.ctx, "workspace/didChangeWatchedFiles", object{"changes": events})
}

// reshapes tells whether the changes are to the project's make-up, and not only to the text of its sources.
func (s *server) reshapes(changes changes) bool {
	for path, how := range changes {
		if how != workspace.Changed || s.isManifest(path) {
			return true
		}
	}
	return false
}

// open opens the files that a question needs, and returns those that could be read.
func (s *server) open(files Files, paths []string) (opened []string, _ error) {
	for _, path := range paths {
		if s.documents[path] == nil {
			if _, err := s.send(files, path); err != nil {
				return nil, err
			}
		}
		if s.documents[path] != nil {
			opened = append(opened, path)
		}
	}
	s.keep(opened)
	spare := slices.DeleteFunc(slices.Collect(maps.Keys(s.documents)), func(path string) bool {
		return s.documents[path].usedAt == s.clock
	})
	slices.SortFunc(spare, func(a, b string) int { return cmp.Compare(s.documents[b].usedAt, s.documents[a].usedAt) })
	for _, path := range spare[min(len(spare), maxOpen):] {
		if err := s.close(path); err != nil {
			return nil, err
		}
	}
	return opened, nil
}

// keep keeps documents open for this question.
func (s *server) keep(paths []string) {
	for _, path := range paths {
		if doc := s.documents[path]; doc != nil {
			doc.usedAt = s.clock
		}
	}
}

// send gives the server a file's text unless it has that, or closes a file that has none.
func (s *server) send(files Files, path string) (sent bool, _ error) {
	doc := s.documents[path]
	if doc == nil && s.withholds(path) {
		return false, nil
	}
	content, err := files.ReadText(path)
	text := strings.TrimPrefix(string(content), "\uFEFF")
	switch {
	case err != nil:
		return doc != nil, s.close(path)
	case doc == nil:
		return true, s.didOpen(path, text)
	case doc.text != text:
		return true, s.change(path, text)
	}
	return false, nil
}

func (s *server) didOpen(path, text string) error {
	doc := &document{usedAt: s.clock}
	s.documents[path] = doc
	s.advance(path, doc, text)
	item := object{"uri": uri.File(path), "languageId": languageID(path), "version": doc.version, "text": text}
	return s.conn.Notify(s.ctx, "textDocument/didOpen", object{"textDocument": item})
}

func (s *server) change(path, text string) error {
	doc := s.documents[path]
	s.advance(path, doc, text)
	return s.conn.Notify(s.ctx, "textDocument/didChange", object{
		"textDocument":   object{"uri": uri.File(path), "version": doc.version},
		"contentChanges": []object{{"text": text}},
		// Without these, clangd skips a text that is the same although a header is not.
		"wantDiagnostics": true, "forceRebuild": true,
	})
}

// advance gives a document a new version. Versions go on across documents, since one may be opened again.
func (s *server) advance(path string, doc *document, text string) {
	s.versions++
	doc.text, doc.version, doc.sentAt = text, s.versions, s.clock
	s.inbox.outdate(path)
}

func (s *server) checked(path string, diagnostics []language.Diagnostic) {
	doc := s.documents[path]
	doc.diagnostics, doc.checkedAt = diagnostics, s.clock
}

// isChecked tells whether an open file has been checked since any text last changed.
func (s *server) isChecked(path string) bool {
	return s.documents[path].checkedAt >= max(s.changedAt, 1)
}

func (s *server) close(path string) error {
	if s.documents[path] == nil {
		return nil
	}
	delete(s.documents, path)
	return s.conn.Notify(s.ctx, "textDocument/didClose", object{"textDocument": object{"uri": uri.File(path)}})
}
