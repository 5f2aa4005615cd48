package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"go.lsp.dev/uri"

	"agentls/internal/base/cut"
	"agentls/internal/base/position"
	"agentls/session/language"
)

// ask answers a question from the files as they are now. A rename is
// worked out again if they have changed meanwhile, since it would spoil them.
func (s *server) ask(ctx context.Context, files Files, q language.Question) (answer language.Answer, _ error) {
	if _, err := s.refresh(files); err != nil {
		return answer, err
	}
	for range 3 {
		answer, err := s.askOnce(ctx, files, q)
		if err != nil || q.Method != language.Rename {
			return answer, err
		}
		if news, err := s.refresh(files); err != nil || !news {
			return answer, err
		}
	}
	return answer, partial("the files keep changing while " + s.name + " works out the rename")
}

func (s *server) askOnce(ctx context.Context, files Files, q language.Question) (answer language.Answer, _ error) {
	opened, err := s.open(files, []string{q.Path})
	if err != nil {
		return answer, err
	}
	if len(opened) == 0 && q.Method != language.WorkspaceSymbols {
		return answer, fmt.Errorf("%s may not or cannot read %s", s.name, q.Path)
	}
	if answer.Partial, err = s.seek(ctx, files, q); err != nil {
		return answer, err
	}
	if err := s.awaitLoad(ctx); err != nil {
		return answer, err
	}
	var result json.RawMessage
	if err := s.call(ctx, string(q.Method), paramsOf(q), &result); err != nil {
		return answer, fmt.Errorf("%s: %w", s.name, err)
	}
	answer.Result, answer.Encoding = json.RawMessage("null"), position.UTF16
	if len(result) > 0 {
		answer.Result = result
	}
	answer.Partial = cmp.Or(answer.Partial, s.doubt())
	if q.Method == language.References || q.Method == language.Rename {
		answer.Partial = cmp.Or(answer.Partial, s.blindness())
	}
	return answer, nil
}

func paramsOf(q language.Question) object {
	params := object{"textDocument": object{"uri": uri.File(q.Path)}, "position": q.Position}
	switch q.Method {
	case language.WorkspaceSymbols:
		return object{"query": q.Name}
	case language.FileSymbols:
		delete(params, "position")
	case language.References:
		params["context"] = object{"includeDeclaration": true}
	case language.Rename:
		params["newName"] = q.Name
	}
	return params
}

func (s *server) awaitLoad(ctx context.Context) error {
	if s.loaded == nil {
		return nil
	}
	return s.loaded(ctx, s)
}

// doubt tells why what the server says of the whole project may lack something, or returns "".
func (s *server) doubt() string {
	if s.disk.cut {
		return fmt.Sprintf("%s may not know of changes past the project's first %d files", s.name, maxEntries)
	}
	if status := s.inbox.status(); status.Health == "error" {
		return s.name + " cannot load the project: " + cut.Head(cut.FirstLine(status.Message), 300)
	}
	for _, path := range s.unsaved {
		if matches(s.savedOnly, s.root, path) {
			return fmt.Sprintf("%s does not see the unsaved text of %s from other files", s.name, filepath.Base(path))
		}
	}
	// Of such a server, nothing else tells that it is ready.
	if title := s.inbox.work(); title != "" && s.check == nil && s.loaded == nil {
		return fmt.Sprintf("%s is still at work (%s)", s.name, title)
	}
	return ""
}
