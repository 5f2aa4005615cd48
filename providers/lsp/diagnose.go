package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/uri"

	"agentls/internal/base/guarded"
	"agentls/session/language"
)

// findings gather while servers work, so that a deadline loses none.
type findings struct {
	report guarded.Value[language.Report]
}

func (f *findings) add(checked []string, diagnostics []language.Diagnostic) {
	f.report.With(func(r *language.Report) {
		r.Checked = append(r.Checked, checked...)
		r.Diagnostics = append(r.Diagnostics, diagnostics...)
	})
}

// skip tells why a file is not checked.
func (f *findings) skip(path, why string) {
	f.report.With(func(r *language.Report) {
		if r.Unchecked == nil {
			r.Unchecked = map[string]string{}
		}
		r.Unchecked[path] = why
	})
}

// diagnose checks files. With none, it checks those that are open.
func (s *server) diagnose(ctx context.Context, files Files, paths []string, found *findings) error {
	if _, err := s.refresh(files); err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = slices.Sorted(maps.Keys(s.documents))
		paths = slices.DeleteFunc(paths, func(path string) bool { return !s.checks(path) })
	}
	opened, err := s.open(files, paths)
	if err != nil {
		return err
	}
	if err := s.awaitLoad(ctx); err != nil {
		return err
	}
	check := s.check
	if check == nil {
		check = checkAsOffered
	}
	if err := check(ctx, s, opened, found); err != nil {
		return err
	}
	for _, path := range paths {
		switch {
		case slices.Contains(opened, path):
		case exists(path):
			found.skip(path, s.name+" may not or cannot read it")
		default: // A file that is gone has no errors.
			found.add([]string{path}, nil)
		}
	}
	if doubt := s.doubt(); doubt != "" {
		return partial(doubt)
	}
	return nil
}

// checkAsOffered pulls diagnostics if the server lets us, and else waits for them.
func checkAsOffered(ctx context.Context, s *server, paths []string, found *findings) error {
	if err := s.barrier(ctx); err != nil { // It may offer that only after its start.
		return err
	}
	if guarded.Get(&s.inbox.heard, func(h *heard) bool { return h.pulls }) {
		return eachFile(pull)(ctx, s, paths, found)
	}
	return s.awaitPublished(ctx, paths, found)
}

// eachFile makes a check of one that takes a single file. That is repeated only once some text has changed.
func eachFile(
	check func(context.Context, *server, string) ([]language.Diagnostic, error),
) func(context.Context, *server, []string, *findings) error {
	return func(ctx context.Context, s *server, paths []string, found *findings) error {
		for _, path := range paths {
			doc := s.documents[path]
			if !s.isChecked(path) {
				diagnostics, err := check(ctx, s, path)
				if err != nil {
					return err
				}
				s.checked(path, diagnostics)
			}
			found.add([]string{path}, doc.diagnostics)
		}
		return nil
	}
}

func pull(ctx context.Context, s *server, path string) ([]language.Diagnostic, error) {
	var report struct {
		Items []diagnostic `json:"items"`
	}
	err := s.call(ctx, "textDocument/diagnostic", object{"textDocument": object{"uri": uri.File(path)}}, &report)
	return diagnosticsOf(path, report.Items), err
}

// awaitPublished waits until the server has published for the present version of each open file.
func (s *server) awaitPublished(ctx context.Context, paths []string, found *findings) error {
	for _, path := range paths {
		// Only a new version tells what it makes of a change in another file.
		if doc := s.documents[path]; doc.sentAt < s.changedAt {
			if err := s.change(path, doc.text); err != nil {
				return err
			}
		}
	}
	for _, path := range paths {
		fresh := func(h *heard) bool {
			version := h.published[path].version
			return !h.awaits(path) && (version == 0 || version == s.documents[path].version)
		}
		// Some servers keep to themselves what has not changed. One that has never spoken of a file may be loading.
		if last, _ := s.inbox.publication(path); last.outdated && !s.pushes && !s.inbox.awaitBriefly(ctx, fresh) {
			if err := s.inbox.await(ctx, func(h *heard) bool { return fresh(h) || len(h.working) == 0 }); err != nil {
				return err
			}
			if !guarded.Get(&s.inbox.heard, fresh) {
				return partial(s.name + " has said nothing since the change, so its findings may be the same")
			}
		}
		if err := s.inbox.await(ctx, fresh); err != nil {
			return err
		}
		last, _ := s.inbox.publication(path)
		found.add([]string{path}, last.diagnostics)
	}
	return nil
}
